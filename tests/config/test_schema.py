from contextlib import closing

from django.db.migrations.recorder import MigrationRecorder

from config.schema import ensure_schema
from tests.server import Server


def test_a_current_schema_costs_one_query(db, django_assert_num_queries):
    with django_assert_num_queries(1):
        ensure_schema()


def test_a_pending_migration_makes_the_server_unready_but_not_unhealthy(client, db):
    assert client.get("/readyz").status_code == 200

    MigrationRecorder.Migration.objects.filter(app="genes").delete()

    assert client.get("/readyz").status_code == 503
    assert client.get("/healthz").status_code == 200


def test_a_command_migrates_a_new_or_outdated_database(tmp_path):
    with closing(Server(tmp_path)) as server:
        server.run("createsuperuser", "--noinput", "--username", "root", "--email", "root@example.com")
        server.run("migrate", "django_tasks_database", "0019")
        assert server.call("migrate", "--check").returncode == 1

        server.run("create_user", "ana", "--role", "viewer")

        assert server.call("migrate", "--check").returncode == 0
