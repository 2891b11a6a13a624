import shutil

import numpy as np
import pytest

import astroclf_core as ac
from astroclf_core.recipes import school, steps
from tests.samples import catalogue, labels_of, write_fits, write_png

TINY = {"encoder": "tiny", "side": 32, "epochs": 1, "views": 1}
STACK = {"preset": "laptop", "members": "tiny", "side": 32, "epochs": 1, "meta_steps": 5}


@pytest.fixture(autouse=True)
def encoder(tiny_encoder):
    return tiny_encoder()


def test_mirroring_does_not_spoil_classes_that_depend_on_handedness(project, tmp_path):
    rng, (y, x) = np.random.default_rng(0), np.indices((32, 32)) - 15.5
    radius, angle = np.hypot(x, y), np.arctan2(y, x)
    for n in range(80):
        arms = 1 + np.cos(2 * angle + (-1) ** n * radius * 0.7 + rng.uniform(0, 7))
        pixels = arms * np.exp(-radius / 8) + rng.normal(0, 0.02, radius.shape)
        write_fits(tmp_path / "data" / "PQ"[n % 2] / f"{n}.fits", pixels.astype("f4"))
    ac.import_files(project, tmp_path / "data", labels_from="folders")
    settings = TINY | {"epochs": 25, "batch_size": 16, "learning_rate": 5e-3, "views": 4}
    assert ac.train(project, "finetune", settings).scores["members"]["network"]["accuracy"] > 0.9


def test_a_second_network_decodes_no_image_and_needs_no_weights_to_predict(
    demo, encoder, tmp_path, monkeypatch
):
    project, copy = demo(), shutil.copytree(encoder, tmp_path / "carried")
    ac.train(project, "finetune", TINY | {"encoder": str(copy)})
    with monkeypatch.context() as patch:
        patch.setattr(steps, "read_parts", None)
        run = ac.train(project, "finetune", TINY | {"encoder": str(copy)}, seed=1)
    shutil.rmtree(copy)
    assert ac.predict(project).predicted == 160
    held_out = [
        row for row in catalogue(project).values() if row["label"] and row["held_out"] == "True"
    ]
    assert len(held_out) == run.scores["objects"]
    assert [epoch.number for epoch in project.run_details(run.id).history] == [1]


@pytest.mark.parametrize(("recipe", "settings"), [("quick", {}), ("finetune", TINY)])
def test_a_model_of_linear_data_refuses_pictures(demo, tmp_path, recipe, settings):
    project = demo()
    ac.import_files(project, write_png(tmp_path / "picture.png"))
    ac.predict(project, ac.train(project, recipe, settings).id)
    assert "trained on linear data" in catalogue(project)["picture"]["status"]


def test_a_cancelled_stack_keeps_its_finished_folds(demo, monkeypatch):
    project, trained, carry_out = demo(), [], school.Assignment.carry_out

    def counted(self, *arguments):
        trained.append(self.lesson.name)
        if len(trained) == 3:
            raise ac.Cancelled
        return carry_out(self, *arguments)

    monkeypatch.setattr(school.Assignment, "carry_out", counted)
    with pytest.raises(ac.Cancelled):
        ac.train(project, "splus-stack", STACK)
    run = ac.train(project, "splus-stack", STACK)
    assert trained[3:] == ["tiny, repeat 1, part 3", "tiny", "meta-model"]
    assert list(run.scores["members"]) == ["tiny"]
    assert not list(project.folder.glob("cache/checkpoints/*"))


def test_the_estimate_comes_before_any_weights_are_needed(demo):
    notices, settings = [], {"members": "test_resnet", "side": 32}
    with pytest.raises(ac.AstroclfError, match="astroclf weights add"):
        ac.train(demo(), "splus-stack", settings, job=ac.Job(on_notice=notices.append))
    assert notices[0].startswith("Training should take about")


def test_an_unknown_encoder_is_named(demo):
    with pytest.raises(ac.AstroclfError, match="'nonesuch' is no pretrained timm model"):
        ac.train(demo(), "finetune", {"encoder": "nonesuch"})


def test_zoobot_is_fed_plain_values_at_its_own_size(demo, encoder, tmp_path):
    from astroclf_core.networks.encoders import Blueprint, Encoder

    folder = shutil.copytree(encoder, tmp_path / "zoobot-encoder-test")
    built = Encoder(Blueprint.in_folder(folder), 3, 32, folder)
    assert (built.mean.abs().max(), built.std.min()) == (0, 1)
    assert ac.preview_inputs(demo(), "finetune", {"encoder": str(folder)})[0][1].shape == (
        224,
        224,
        3,
    )


def test_quick_caches_its_encoders_embedding(demo, monkeypatch):
    project = demo()
    first = ac.train(project, settings={"encoder": "tiny"})
    assert ac.predict(project).predicted == 160
    monkeypatch.setattr("astroclf_core.networks.inference.outputs", None)
    assert ac.retrain(project).scores == first.scores
    assert first.scores["per_class"] != project.run(1).scores["per_class"]


def test_a_sweep_checks_every_value_before_it_trains(demo):
    project = demo()
    with pytest.raises(ac.AstroclfError, match="flexibility=-1"):
        ac.sweep(project, "flexibility", [1, -1])
    assert [
        (run.id, run.plan.settings["flexibility"])
        for run in ac.sweep(project, "flexibility", [1, 9])
    ] == [(2, 1), (3, 9)]


def test_rules_label_by_ranges_and_spare_a_persons_labels(demo):
    project = demo()
    mine = project.select(ac.Query(where="r < 15"))[:1]
    project.label(mine, "spiral")
    report = ac.label_by_rules(project, {"bright": "r <= 15.6", "faint": "r > 15.5"})
    both = project.records(project.select(ac.Query(where="15.5 < r <= 15.6")))
    assert (report.protected, report.overlapping) == (1, [record.id for record in both])
    assert list(labels_of(project).values()).count("faint") == len(
        project.select(ac.Query(where="r > 15.6"))
    )
    assert project.records(mine)[0].label.text == "spiral"
