import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.faults.workload import SELECTIONS, Reviewer


@pytest.mark.own_database
def test_a_backup_taken_during_writes_restores_and_damage_to_it_is_found(new_site, clean, tmp_path):
    site, restored = new_site("synced", "sqlite").start(), new_site("empty", "sqlite")
    with site.client() as http, ThreadPoolExecutor(1) as pool:
        reviewer = Reviewer(site, http)
        backup = pool.submit(site.run, "backup", tmp_path / "backup")
        # Going round and round keeps the writes coming for as long as the backup takes.
        while not backup.done():
            reviewer.done %= SELECTIONS
            reviewer.attempt().raise_for_status()
        backup.result()

    shutil.copy(tmp_path / "backup", restored.file)
    made = restored.count("genes_geneselection WHERE policy = 'manual'")
    undisturbed = new_site("synced", "sqlite").start()
    with undisturbed.client() as http:
        reviewer = Reviewer(undisturbed, http)
        for step in range(made):
            reviewer.done = step % SELECTIONS
            reviewer.attempt().raise_for_status()
    restored.check(undisturbed.state())

    # Beneath the database, as a bad disk would do it.
    sha256, data = restored.query("SELECT sha256, data FROM skills_blob LIMIT 1")[0]
    stored = restored.file.read_bytes()
    middle = stored.index(data) + len(data) // 2
    restored.file.write_bytes(stored[:middle] + bytes([stored[middle] ^ 1]) + stored[middle + 1 :])
    done = restored.call("verify")
    assert done.returncode == 1
    assert sha256[:12] in done.stdout
