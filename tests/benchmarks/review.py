"""A scripted reviewer: wrong labels found, labels saved, and the audit's intervals.

Name some parts as arguments. `useful` takes about fifteen minutes, and the others two.
"""

import shutil
import sys

import numpy as np
from sklearn.metrics import f1_score

import astroclf_core as ac
from tests.benchmarks.common import data, header, imported, row, scratch, snpcc_truth
from tests.samples import catalogue, read_csv


def sets(folder):
    """Unlabelled projects, each with its true labels by key."""
    snpcc = {id_: each["label"] for id_, each in list(snpcc_truth().items())[1::7][:3000]}
    files = [
        path for path in (data("snpcc") / "curves").iterdir() if str(int(path.stem[6:])) in snpcc
    ]
    efigi = {each["id"]: each["label"] for each in read_csv(data("efigi") / "labels.csv")}
    for name, objects, truth in (
        ("efigi", data("efigi") / "images", efigi),
        ("snpcc", files, snpcc),
    ):
        with imported(folder / name, objects) as project:
            yield name, project, dict(zip(project.keys_of(truth), truth.values(), strict=True))


def give(project, labels):
    for name in set(labels.values()):
        project.label([key for key, label in labels.items() if label == name], name)


def start_again(project):
    project.label(project.select(), None)


def doubt(name, project, truth):
    found, plain = [], []
    for seed in range(3):
        rng, labels, classes = np.random.default_rng(seed), dict(truth), sorted(set(truth.values()))
        planted = set(rng.choice(list(truth), len(truth) // 10, replace=False).tolist())
        for key in sorted(planted):
            labels[key] = rng.choice([each for each in classes if each != truth[key]]).item()
        start_again(project)
        give(project, labels)
        ac.predict(project, ac.train(project).id)
        rows = dict(zip(project.select(), catalogue(project).values(), strict=True))
        for shares, rank in (
            (found, lambda r: -float(r["doubt"] or 0)),
            (plain, lambda r: float(r[f"p_{r['label']}"] or 1)),
        ):
            shown = sorted(rows, key=lambda key: rank(rows[key]))[: len(planted)]
            shares.append(len(planted.intersection(shown)) / len(planted))
    header("Errors found in", "By doubt", "By held-out probability alone", "Each seed")
    row(name, np.mean(found), np.mean(plain), np.round(found, 3))


def useful(name, project, truth):
    """Scored on a third of the objects, which neither way of choosing may label."""

    def macro_f1(tested):
        ac.predict(project, ac.train(project).id)
        predicted = [each.prediction.predicted or "" for each in project.records(tested)]
        return f1_score(
            [truth[key] for key in tested],
            predicted,
            labels=list(set(truth.values())),
            average="macro",
        )

    header(f"{name}, seed", "1,000 random", "450 random", "450 most useful")
    results = []
    for seed in SEEDS:
        shuffled = np.random.default_rng(seed).permutation(list(truth)).tolist()
        tested, pool, scores = shuffled[: len(truth) // 3], shuffled[len(truth) // 3 :], []
        table = project.folder / "pool.csv"
        table.write_text(
            "id,pool\n" + "".join(f"{each.id},{seed}\n" for each in project.records(pool))
        )
        ac.join_table(project, table)
        table.write_text(
            "id,pool\n" + "".join(f"{each.id},-1\n" for each in project.records(tested))
        )
        ac.join_table(project, table)
        for count in (1000, 450):
            start_again(project)
            give(project, {key: truth[key] for key in pool[:count]})
            scores.append(macro_f1(tested))
        start_again(project)
        with project.database.writing() as connection:  # as if nothing had been predicted yet
            connection.exec_driver_sql("DELETE FROM applied_runs")
        while (left := 450 - project.summary().labelled) > 0:
            batch = ac.review_queue(
                project, ac.Query(ac.Queue.MOST_USEFUL, where=f"pool == {seed}")
            )
            give(project, {key: truth[key] for key in batch[:left]})
            if sum(map(bool, project.summary().classes.values())) > 1:
                latest = macro_f1(tested)
        results.append([*scores, latest])
        row(seed, *results[-1])
    row("mean", *np.mean(results, axis=0))


def audit(name, project, truth):
    """Each review draws its own audit, labels 150 objects from a biased queue, and retrains."""
    start_again(project)
    give(project, {key: truth[key] for key in list(truth)[::12]})
    ac.predict(project, ac.train(project, settings={"copies": 0} if name == "snpcc" else {}).id)
    covered, widths = [], []
    for seed in range(REVIEWS):
        with ac.Project.open(
            shutil.copytree(project.folder, project.folder.with_name("review"))
        ) as review:
            drawn = ac.draw_audit_sample(review, seed=seed)
            chosen = review.select(ac.Query(ac.Queue.LEAST_CERTAIN))[seed % 2 : 300 : 2]
            give(review, {key: truth[key] for key in [*drawn, *chosen]})
            ac.predict(review, ac.retrain(review).id)
            records = [each for each in review.records(list(truth)) if each.prediction.predicted]
            true = np.mean([each.prediction.predicted == truth[each.key] for each in records])
            estimate = ac.audit_predictions(review).accuracy()
        shutil.rmtree(review.folder)
        covered.append(estimate.low <= true <= estimate.high)
        widths.append(estimate.high - estimate.low)
    header("Audit of 200 on", "Reviews", "Share whose interval holds the truth", "Mean width")
    row(name, REVIEWS, np.mean(covered), np.mean(widths))


REVIEWS = 100
SEEDS = range(5)

if __name__ == "__main__":
    with scratch() as scratch_folder:
        for opened in sets(scratch_folder):
            for part in (doubt, useful, audit):
                wanted = set(sys.argv[1:])
                if (part.__name__ in wanted or not wanted - {"efigi", "snpcc"}) and (
                    opened[0] in wanted or not wanted & {"efigi", "snpcc"}
                ):
                    part(*opened)
