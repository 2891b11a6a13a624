"""What every recipe must do. A new entry in the registry is tested here with no further work."""

import json
import zipfile

import numpy as np
import pytest

from astroclf_core import Cancelled, Job, Project, import_files, join_table, predict, train
from astroclf_core.domain.objects import Kind
from astroclf_core.evaluation.splits import make_folds
from astroclf_core.recipes.model_file import load_model
from astroclf_core.recipes.protocol import Task
from astroclf_core.recipes.registry import RECIPES
from astroclf_core.simulate.survey import simulate_survey
from astroclf_core.workflows.project_objects import ProjectObjects
from tests.samples import blob, read_csv, snana_text, write_fits, write_text

# Settings that keep a slow recipe quick. The contract does not depend on them.
SMALL = {
    "gp-ensemble": {"copies": 4, "boosting_rounds": 10},
    "wavelet-forest": {"trees": 30},
    "curve-cnn": {"batch_size": 8, "epochs": 4},
    "finetune": {"encoder": "tiny", "side": 32, "epochs": 3, "views": 2, "batch_size": 16},
    "gmc-net": {
        "side": 40,
        "epochs": 6,
        "batch_size": 16,
        "architecture": "dieleman",
        "scale": 0.1,
        "shift": 0.02,
    },
    "splus-stack": {
        "preset": "laptop",
        "members": "tiny,tiny:0x8",
        "side": 32,
        "epochs": 4,
        "folds": 2,
        "batch_size": 16,
        "meta_steps": 60,
        "meta_learning_rate": 1e-3,
        "learning_rate": 5e-3,
    },
    "dual-model": {
        "preset": "laptop",
        "side": 32,
        "epochs": 1,
        "branch_epochs": 0,
        "small_side": 64,
        "small_epochs": 4,
        "temperature": 1,
        "correction": 0,
        "batch_size": 16,
    },
}


def write_coloured_blobs(folder, count):
    """Classes that a network tells apart within a few steps."""
    rows = ["id,true_class"]
    for number in range(count):
        colour = np.roll([1, 0.3, 0.05], number)[:, None, None].astype("f4")
        write_fits(
            folder / "objects" / f"{number}.fits",
            colour * blob(number, width=3 + number % 5) + blob(-number % 999, width=0.01),
        )
        rows.append(f"{number},{'abc'[number % 3]}")
    write_text(folder / "truth.csv", "\n".join(rows))


class Trial:
    """A trained project: 90 labelled objects, 30 others, and one that cannot be measured."""

    def __init__(self, name, folder):
        self.recipe, self.settings = RECIPES[name], SMALL.get(name, {})
        is_image = self.recipe.kind is Kind.IMAGE
        if is_image:
            write_coloured_blobs(folder, 120)
            write_fits(folder / "objects" / "empty.fits", np.full((3, 80, 80), np.nan, "f4"))
        else:
            simulate_survey("supernovae", folder, 120, 1, Job())
            write_text(folder / "objects" / "empty.dat", snana_text("empty", peak=np.nan))
        self.truth = {row["id"]: row["true_class"] for row in read_csv(folder / "truth.csv")}
        rows = [f"{id_},{label}" for id_, label in list(self.truth.items())[:90]]
        rows.append(f"empty,{rows[0].split(',')[1]}")
        self.project = Project.create(folder / "project")
        import_files(self.project, folder / "objects")
        join_table(self.project, write_text(folder / "t.csv", "\n".join(["id,label", *rows])))
        self.run = train(self.project, name, self.settings, split="2-fold")
        self.path = self.project.model_path(self.run.id)
        self.others = ProjectObjects(self.project, self.project.keys_of(list(self.truth)[90:]))
        self.expected = load_model(self.path).model.predict(self.others, Job()).probabilities

    def train_on(self, targets, class_count, job=None):
        objects = ProjectObjects(
            self.project, self.project.keys_of(list(self.truth)[: len(targets)])
        )
        folds = make_folds("2-fold", targets, np.arange(len(targets)), 0)
        classes = [str(number) for number in range(class_count)]
        task = Task(objects, targets, classes, folds, objects, self.others, np.arange(len(targets)))
        return folds, self.recipe.train(task, self.recipe.settings(**self.settings), job or Job())


@pytest.fixture(scope="module", params=RECIPES)
def trial(request, tmp_path_factory, tiny_encoder):
    tiny_encoder()
    made = Trial(request.param, tmp_path_factory.mktemp("trial"))
    yield made
    made.project.close()


def test_every_setting_has_a_default_and_a_description(trial):
    for field in trial.recipe.settings.model_json_schema()["properties"].values():
        assert "default" in field
        assert field["description"]


def test_it_learns_and_gives_probabilities(trial):
    np.testing.assert_allclose(trial.expected.sum(axis=1), 1, rtol=1e-5)
    commonest = max(trial.run.class_counts.values()) / 90
    assert trial.run.scores["accuracy"] > commonest + 0.05


def test_the_same_seed_gives_the_same_run(trial):
    again = train(trial.project, trial.recipe.name, trial.settings, split="2-fold")
    assert again.scores == trial.run.scores
    model = load_model(trial.project.model_path(again.id)).model
    np.testing.assert_allclose(
        model.predict(trial.others, Job()).probabilities, trial.expected, atol=1e-5
    )


def test_held_out_probabilities_owe_nothing_to_the_objects_own_label(trial):
    targets = np.random.default_rng(0).integers(0, 2, 90)  # nothing to learn, all to memorise
    folds, trained = trial.train_on(targets, 2)
    hits = [
        p.argmax(axis=1) == targets[fold.test]
        for fold, p in zip(folds, trained.tested, strict=True)
    ]
    assert np.concatenate(hits).mean() < 0.68


def test_a_saved_model_predicts_as_it_did(trial):
    _, trained = trial.train_on(np.arange(30) % 2, 2)
    restored = trial.recipe.restore(
        trained.model.state(), trial.recipe.settings(**trial.settings), 0
    )
    before, after = (
        m.predict(trial.others, Job()).probabilities for m in (trained.model, restored)
    )
    np.testing.assert_allclose(before, after, atol=1e-6)


def test_a_model_from_another_scikit_learn_is_rebuilt(trial, tmp_path):
    with zipfile.ZipFile(trial.path) as old, zipfile.ZipFile(tmp_path / "m", "w") as new:
        for name in old.namelist():
            content = b"unreadable" if name.endswith(".skops") else old.read(name)
            if name == "manifest.json":
                content = json.dumps(json.loads(content) | {"versions": {"scikit-learn": "0.1"}})
            new.writestr(name, content)
    rebuilt = load_model(tmp_path / "m").model.predict(trial.others, Job())
    np.testing.assert_allclose(rebuilt.probabilities, trial.expected, atol=2e-2)


def test_batch_size_and_order_do_not_matter(trial):
    model, rows = load_model(trial.path).model, np.array([7, 2])
    alone = model.predict(trial.others.take(rows), Job()).probabilities
    np.testing.assert_allclose(alone, trial.expected[rows], atol=1e-4)


def test_no_objects_give_no_rows(trial):
    output = load_model(trial.path).model.predict(trial.others.take(np.arange(0)), Job())
    assert output.probabilities.shape == (0, len(trial.run.classes))


def test_an_object_that_cannot_be_measured_gets_a_reason(trial):
    report = predict(trial.project, trial.run.id)
    (record,) = trial.project.records(trial.project.keys_of(["empty"]))
    assert (report.predicted, record.prediction.predicted) == (120, None)
    assert report.problems == {record.prediction.status: 1}
    assert trial.run.scores["objects"] == 90


@pytest.mark.parametrize("targets", [[0] * 10 + [1] * 10 + [3], [0, 3]])
def test_a_class_of_one_object_or_none(trial, targets):
    _, trained = trial.train_on(np.array(targets), 4)
    for probabilities in (
        *trained.tested,
        trained.model.predict(trial.others, Job()).probabilities,
    ):
        np.testing.assert_allclose(probabilities.sum(axis=1), 1, rtol=1e-5)
        assert probabilities[:, 2].max() < 0.01


def test_it_reports_progress_and_can_be_cancelled(trial):
    job = Job(lambda progress: progress.done and job.cancel())
    with pytest.raises(Cancelled):
        trial.train_on(np.arange(30) % 2, 2, job)
