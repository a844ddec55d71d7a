from django.db import connection
from django.test.utils import CaptureQueriesContext

from genes.models import GeneExperiment
from tests.experimenting import play, start, stop
from tests.factories import fresh, make_live, revise

SKILL = "/p/default/skills/tide-table/"
TAB = SKILL + "experiments/"


def form(gene, **changes):
    arms = {"revision_0": 1, "weight_0": 90, "revision_1": 2, "weight_1": 10}
    return {"name": "<b>Trial</b>", "reason": "Why", "expected_selection_id": gene.selection_id, **arms, **changes}


def test_from_an_empty_tab_to_the_offer_of_the_winner(gene, second, client_as):
    client = client_as("reviewer")
    assert "No experiments yet" in client.get(TAB).text
    assert "What v2 changes from v1" in client.get(TAB + "new/").text

    address = client.post(TAB + "new/", form(gene)).url
    assert "Waiting for outcomes" in client.get(address).text
    play(GeneExperiment.objects.get(), (900, 540), (100, 95), latency_ms=1500)
    text = client.get(address).text
    assert all(words in text for words in ("v2 wins", "56.8% to 63.2%", "10% planned", "1.5 s", "<polyline"))
    assert "does not fit" not in text
    assert "<b>Trial" not in text + client.get(TAB).text + client.get(address + "stop/").text

    assert f'href="{SKILL}select/2/"' in client.post(address + "stop/", {"reason": "Clear"}, follow=True).text
    assert fresh(gene).live_revision.version == 1


def test_a_refused_form_names_the_cause_and_keeps_what_was_typed(gene, second, client_as):
    client = client_as("reviewer")
    faults = {"revision_1": "", "weight_0": "", "weight_1": "nan", "revision_0": 9, "revision_2": 2}
    causes = ["from 2 to 10", "Give a weight", "Enter a number", "valid choice", "Give a weight"]

    for (field, value), cause in zip(faults.items(), causes, strict=True):
        answer = client.post(TAB + "new/", form(gene, **{field: value}))
        assert (answer.status_code, cause in answer.text, "&lt;b&gt;Trial" in answer.text) == (422, True, True)
    make_live(revise(gene, "Third."))
    assert "The live revision has changed" in client.post(TAB + "new/", form(gene)).text
    assert not GeneExperiment.objects.exists()


def test_a_skewed_split_is_pointed_out(experiment, client_as):
    play(experiment, (300, 200), (150, 100))

    assert "does not fit the weights" in client_as("viewer").get(f"{TAB}{experiment.pk}/").text


def test_the_tree_shows_each_revisions_record(experiment, client_as):
    play(experiment, (4, 3), (1, 0))

    text = client_as("viewer").get(SKILL + "evolution/").text

    assert text.index("1 use, 0% succeeded") < text.index("4 uses, 75% succeeded")


def test_pages_read_no_outcome_and_make_no_query_per_experiment(gene, second, client_as):
    client, counts = client_as("viewer"), set()
    for _ in range(3):
        experiment = start(gene.live_revision, second)
        play(experiment, (2, 1), (2, 1))
        stop(experiment)
        with CaptureQueriesContext(connection) as queries:
            assert client.get(TAB).status_code == client.get(f"{TAB}{experiment.pk}/").status_code == 200
        counts.add(len(queries))
        assert "genes_outcome" not in str(queries.captured_queries)

    assert len(counts) == 1
