import io
import json
import zipfile
from collections import Counter

import pytest

from genes.actions.purge import purge_blob
from genes.actions.retire import set_retired
from genes.actions.switch import set_enabled
from genes.models import Event, GeneExperiment
from genes.verify import find_faults
from skills.access import OPERATOR
from skills.delivery import answers, context
from skills.delivery.split import Split
from skills.errors import Conflict
from skills.models import Arm
from skills.store import Purged
from tests.experimenting import play, start, stop, subjects_of
from tests.factories import fresh, make_gene, make_live, revise


def read(agent, subject="", route="context", **headers):
    return agent.get(route, {"subject": subject}, headers=headers)


def body(*revisions, weight=1):
    return {
        "name": "Trial",
        "reason": "Why",
        "arms": [{"revision_id": each.pk, "weight": weight} for each in revisions],
    }


def test_splits_follow_the_weights_and_are_independent():
    one, other, subjects = Split("a", [3, 1]), Split("b", [0.5, 0.5]), [f"user-{n}" for n in range(20_000)]

    seen = Counter((one.position(subject), other.position(subject)) for subject in subjects)

    assert seen == pytest.approx({(0, 0): 7500, (0, 1): 7500, (1, 0): 2500, (1, 1): 2500}, abs=200)


def test_a_subject_keeps_its_arm_from_release_to_release():
    assert [Split("a", [1, 1, 1]).position(f"user-{n}") for n in range(8)] == [1, 2, 2, 2, 0, 1, 0, 1]


def test_only_subjects_of_the_other_arm_see_a_change(project, gene, second, agent):
    make_gene(project, "almanac")
    before = read(agent)
    experiment = start(gene.live_revision, second)
    [control], [treated, also] = subjects_of(experiment, 0), subjects_of(experiment, 1, 2)

    assert read(agent).content == read(agent, control).content == before.content
    answer = read(agent, treated, If_None_Match=before["ETag"])
    assert answer.json()["skills"][0] == before.json()["skills"][0]
    assert answer.json()["skills"][1]["content_hash"] == second.content_hash
    assert "Shorter." in answer.json()["skills"][1]["content"]
    assert "Read &lt;tides&gt;." in answer.json()["catalog"]
    assert read(agent, also, If_None_Match=answer["ETag"]).status_code == 304
    assert read(agent, If_None_Match=answer["ETag"]).content == before.content

    stop(experiment)
    assert read(agent, treated, If_None_Match=answer["ETag"]).content == before.content
    assert not Arm.objects.exists()


def test_a_subjects_context_is_what_selecting_its_arms_would_give(project, agent, monkeypatch):
    monkeypatch.setattr(context, "BATCH", 2)
    genes = [make_gene(project, f"skill-{number}") for number in range(8)]
    experiments = [start(genes[at].live_revision, revise(genes[at], "Other.")) for at in (0, 4, 5)]
    [subject, *_] = set.intersection(*(set(subjects_of(each, 1, 200)) for each in experiments))
    read(agent, subject)
    make_live(revise(genes[2], "Changed meanwhile."))

    given = read(agent, subject).content
    for experiment in experiments:
        stop(experiment)
        make_live(experiment.variants.last().revision)

    assert given == read(agent).content


def test_a_subject_gets_its_arms_other_files(experiment, agent):
    [treated] = subjects_of(experiment, 1)
    call = {"name": "read_skill_file", "arguments": {"name": "tide-table", "path": "notes.md"}}
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call})

    def files(subject):
        return zipfile.ZipFile(io.BytesIO(read(agent, subject, "bundle").content)).namelist()

    assert files("") == ["tide-table/SKILL.md"]
    assert files(treated) == ["tide-table/SKILL.md", "tide-table/notes.md"]
    assert "Neap." in agent.post(f"/mcp?subject={treated}", request, headers={"Accept": "*/*"}).text
    assert "Neap." not in agent.post("/mcp", request, headers={"Accept": "*/*"}).text


def test_subjects_cost_no_query_and_no_memory(project, agent, django_assert_num_queries):
    genes = [make_gene(project, f"skill-{number}") for number in range(5)]
    experiments = [start(gene.live_revision, revise(gene, "Other.")) for gene in genes]
    for subject in ["", *(subjects_of(each, arm)[0] for each in experiments for arm in (0, 1))]:
        read(agent, subject)
    held = answers._bodies.size, context._pieces.size, context._stretches.size

    with django_assert_num_queries(60):
        tags = {(each["ETag"], each.content) for each in (read(agent, f"other-{n}") for n in range(60))}

    assert len(tags) == len(dict(tags)) == len({content for _, content in tags}) > 10
    assert (answers._bodies.size, context._pieces.size, context._stretches.size) == held


def test_a_skill_that_is_off_reaches_nobody(gene, experiment, agent):
    set_enabled(gene=gene, enabled=False, reason="Pause", actor=OPERATOR)

    assert read(agent, subjects_of(experiment, 1)[0]).json()["skills"] == []


def test_an_arms_file_can_be_purged_only_after_the_experiment(gene, second, experiment):
    purge = {"sha256": second.snapshot.entries[-1].sha256, "reason": "Secret", "actor": OPERATOR}
    with pytest.raises(Conflict, match="an experiment on tide-table"):
        purge_blob(**purge)
    stop(experiment)

    assert purge_blob(**purge)
    with pytest.raises(Purged, match="was purged"):
        start(gene.live_revision, second)


def test_start_read_and_stop(gene, second, reviewer):
    root = f"genes/{gene.pk}/experiments"
    started = reviewer.post(root, body(gene.live_revision, second))
    address = f"{root}/{started.json()['experiment_id']}"
    assert (started.status_code, started.json()["winner_revision_id"]) == (201, None)
    assert reviewer.post(root, body(gene.live_revision, second)).status_code == 409
    play(GeneExperiment.objects.get(), (200, 120), (200, 170), latency_ms=40, cost=0.5)
    assert list(find_faults()) == []

    stopped = reviewer.post(f"{address}/stop", {"reason": "Enough"}).json()

    assert stopped == reviewer.get(address).json() == reviewer.get(root).json()["items"][0]
    assert (stopped["status"], stopped["winner_revision_id"]) == ("stopped", second.pk)
    assert stopped["arms"][1]["interval"] == pytest.approx({"low": 0.7939, "high": 0.8929}, abs=1e-4)
    columns = ("revision__version", "score", "passed", "sample_count", "failure_count", "latency_ms_avg", "cost")
    assert list(gene.evaluations.order_by("score").values_list(*columns)) == [
        (1, 0.6, None, 200, 80, 40, 100),
        (2, 0.85, True, 200, 30, 40, 100),
    ]
    assert fresh(gene).live_revision.version == 1
    assert list(Event.objects.order_by("id").values_list("kind", "reason"))[-2:] == [
        ("start_experiment", "Why"),
        ("stop_experiment", "Enough"),
    ]
    assert reviewer.post(f"{address}/stop", {"reason": "Again"}).status_code == 409
    assert reviewer.post(f"{root}/nothing/stop", {"reason": "Again"}).status_code == 404
    assert gene.evaluations.count() == 2
    assert list(find_faults()) == []


def test_bad_arms_start_nothing(project, gene, second, reviewer):
    first, retired, draft = gene.live_revision, revise(gene, "Retired."), make_gene(project, "draft", live=False)
    set_retired(gene=gene, revision=retired, retired=True, reason="No", actor=OPERATOR)
    twin = revise(gene, "Follow the steps.", parent=retired)
    cases = [
        (gene, body(first), 422, "from 2 to 10"),
        (gene, body(first, first), 422, "v1 is given twice"),
        (gene, body(first, twin), 422, "the same content"),
        (gene, body(first, second, weight=0), 422, "arms.0.weight"),
        (gene, body(first, second) | {"name": " "}, 422, "name"),
        (gene, body(first, retired), 409, "retired"),
        (gene, body(first, draft.waiting_revision), 404, "arms.1.revision_id"),
        (draft, body(draft.waiting_revision, revise(draft, "Other.")), 409, "not live"),
    ]

    for target, sent, status, words in cases:
        answer = reviewer.post(f"genes/{target.pk}/experiments", sent)
        assert (answer.status_code, words in answer.json()["detail"]) == (status, True), answer.text
    assert not GeneExperiment.objects.exists()
