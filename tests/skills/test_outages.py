import pytest
from django.db import Error, transaction

from skills.outages import outage
from skills.sql import run_sql


@pytest.mark.parametrize("sql", ["SELECT * FROM no_such_table", "INSERT INTO auth_group (name) VALUES (NULL)"])
def test_a_bug_is_not_passed_off_as_an_outage(db, sql):
    with pytest.raises(Error) as caught, transaction.atomic():
        run_sql(sql)
    assert outage(caught.value) is None
