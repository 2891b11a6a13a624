import shutil
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import f1_score

import astroclf_core as ac
from astroclf_core import Query, Queue
from astroclf_core.evaluation.estimates import Sample, allocation
from astroclf_core.store.runs import labels_of_run
from tests.engine.test_queues import truth_of


def audited(project, size=60):
    truth = truth_of(project)
    for key in (keys := ac.draw_audit_sample(project, size, seed=0)):
        project.label([key], truth[key])
    return keys


def test_intervals_hold_the_truth_about_as_often_as_they_say():
    rng = np.random.default_rng(0)
    sizes = np.array([9000, 800, 200])
    accuracies = np.array([0.96, 0.7, 0.5])
    strata = np.repeat(np.arange(3), allocation(sizes, 200))
    sample, truth = Sample(strata, sizes[strata].astype(float)), sizes @ accuracies / sizes.sum()
    found = [sample.share(rng.random(200) < accuracies[strata], strata >= 0) for _ in range(600)]
    assert np.bincount(strata).min() >= 15
    assert np.mean([each.value for each in found]) == pytest.approx(truth, abs=0.003)
    assert 0.93 <= np.mean([each.low <= truth <= each.high for each in found]) <= 0.99


def test_the_sample_is_frozen_blind_and_never_trained_on(demo):
    project = demo()
    keys = ac.draw_audit_sample(project, 60)
    with pytest.raises(ac.AstroclfError, match="already drawn"):
        ac.draw_audit_sample(project, 60)
    assert project.select(Query(Queue.AUDIT)) == keys != sorted(keys)
    assert {
        (each.blinded().label.text, each.blinded().prediction) for each in project.records(keys)
    } == {("", None)}
    assert not project.accept(keys).changes
    for queue in (Queue.LIKELY_WRONG, Queue.LEAST_CERTAIN, Queue.MOST_USEFUL, Queue.OUTLIERS):
        assert not set(keys) & set(ac.review_queue(project, Query(queue)))
    assert ac.audit_predictions(project).keys == []  # a table's labels were not given blind
    project.label(keys, "spiral")
    assert not set(keys) & set(labels_of_run(project.database, ac.retrain(project).id))


def test_a_near_duplicate_of_an_audit_object_is_not_trained_on(demo, tmp_path):
    project = demo()
    drawn = ac.draw_audit_sample(project, 20, seed=0)
    other = min(set(project.select()) - set(drawn))
    for name, key in (("of-audit", drawn[0]), ("of-other", other)):
        ((part,), _) = project.image_files([key])[key]
        path = shutil.copy(part.path, tmp_path / f"{name}{part.path.suffix}")
        with path.open("ab") as copy:  # the same pixels in other bytes
            copy.write(bytes(2880))
        ac.import_files(project, path)
    project.label(copies := project.keys_of(["of-audit", "of-other"]), "spiral")
    trained = labels_of_run(project.database, ac.retrain(project).id)
    assert [key in trained for key in copies] == [False, True]


@pytest.mark.parametrize("kind", ["galaxies", "supernovae"])
def test_the_audit_estimates_the_whole_catalogues_accuracy(demo, kind):
    project = demo(kind)
    keys, truth = audited(project), truth_of(project)
    project.revert(project.flag(keys[:1], ac.Flag.JUNK))
    judged = ac.audit_predictions(project)
    true = np.mean(
        [each.prediction.predicted == truth[each.key] for each in project.records(list(truth))]
    )
    assert judged.accuracy().low < true < judged.accuracy().high
    assert judged.sample.weights.sum() == pytest.approx(160)
    assert "60 of the audit sample's 60" in judged.basis
    assert sum(each.objects for each in judged.reliability().shares) == 60


def test_a_run_that_trained_on_the_sample_gives_no_audit(demo):
    project = demo()
    ac.train(project, split="holdout-20")
    audited(project)
    with pytest.raises(ac.AstroclfError, match="train again"):
        ac.audit_predictions(project)
    assert "both runs held out" in ac.compare_runs(project, 1, 2).basis


def test_scores_in_bins_of_numbers_or_of_text(demo):
    project = demo()
    judged = ac.held_out_predictions(project)
    by_magnitude = judged.accuracy_by(project.column("r", judged.keys))
    assert by_magnitude.at == sorted(by_magnitude.at)
    assert sum(each.value * each.objects for each in by_magnitude.shares) == pytest.approx(
        judged.is_right.sum()
    )
    named = judged.accuracy_by(
        {
            key: "right" if hit else "wrong"
            for key, hit in zip(judged.keys, judged.is_right, strict=True)
        }
    )
    assert (named.at, [each.value for each in named.shares]) == (
        ["right", "wrong"],
        [pytest.approx(1), 0],
    )


def test_two_runs_compare_on_the_same_objects(demo):
    project = demo()
    wrong = project.records(project.select(Query(Queue.LIKELY_WRONG))[:5])
    for each in wrong:
        project.label([each.key], each.doubt.rival)
    ac.train(project, settings={"flexibility": 0.01})
    found = ac.compare_runs(project, 1, 2)
    assert found.gain.objects == project.run(1).scores["objects"] - 5
    assert found.gain.value == pytest.approx((found.fixed - found.broken) / found.gain.objects)
    assert "run 2 is worse" in found.describe()
    audited(project)
    assert ac.compare_runs(project, 1, 2).gain.objects == 60


def test_a_rare_class_hidden_in_a_large_stratum_does_not_fool_the_intervals():
    rng = np.random.default_rng(0)
    targets = rng.choice(4, 20_000, p=[0.7, 0.2, 0.08, 0.02])
    is_found = rng.random(20_000) < np.array([0.995, 0.98, 0.95, 0.7])[targets]
    predicted = np.where(is_found, targets, targets == 0)
    sizes, covered = np.bincount(predicted), []
    truths = f1_score(targets, predicted, average="macro"), is_found[targets == 3].mean()
    for _ in range(150):
        strata = enumerate(allocation(sizes, 200))
        rows = np.hstack([rng.choice(np.flatnonzero(predicted == n), k, False) for n, k in strata])
        sample = Sample(predicted[rows], sizes[predicted[rows]].astype(float))
        pair = targets[rows], predicted[rows]
        found = sample.macro_f1(*pair), sample.recall(*pair, 3)
        covered.append([a.low <= truth <= a.high for a, truth in zip(found, truths, strict=True)])
    assert np.mean(covered, axis=0).min() >= 0.9


def test_objects_that_err_together_widen_the_interval():
    is_right, alone = np.repeat(np.arange(20) > 1, 10), Sample.simple(200)
    grouped = replace(alone, groups=np.repeat(np.arange(20), 10))
    assert (
        grouped.share(is_right, is_right >= 0).low < alone.share(is_right, is_right >= 0).low - 0.1
    )


def test_no_list_betrays_an_audit_object(demo):
    project = demo()
    keys = ac.draw_audit_sample(project, 60)
    for query in (Query(Queue.CLASS, "spiral"), Query(where='predicted == "spiral"')):
        assert set(project.select(query)) - set(ac.review_queue(project, query)) <= set(keys)
        assert not set(keys) & set(ac.review_queue(project, query))
    assert ac.review_queue(project, Query(Queue.AUDIT, where="p_spiral > 0.5")) == keys
    assert not project.label(keys, None).changes


def test_no_run_trains_on_a_region_of_the_audit_sample(demo):
    project = demo("sunspots")
    keys = audited(project, 30)
    trained = labels_of_run(project.database, ac.retrain(project).id)
    regions = [set(project.column("active_region", each).values()) for each in (keys, trained)]
    assert not regions[0] & regions[1]
    assert ac.audit_predictions(project).accuracy().objects == 30
