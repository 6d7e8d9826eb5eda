"""What is said when the database is wrong or gone, and what a commit in doubt comes to."""

from contextlib import closing

import pytest

from tests.postgres import PASSWORD, Postgres, Proxy
from tests.proxies import spare_port
from tests.story import Story, refused
from tests.surfaces.processes import until


@pytest.mark.parametrize("command", ["list", "status", "serve", "spaces", "backup copy.db"])
def test_no_error_holds_the_password(home_on, postgres, database, command, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for url, cause in {
        database.replace(str(postgres.port), str(spare_port())): "refused",
        database.replace(PASSWORD, f"{PASSWORD}x"): "authentication failed",
        f"{database}x": "does not exist",
        database.replace(PASSWORD, f"p@{PASSWORD}"): "%40",
        database.replace(PASSWORD, f"{PASSWORD}/x"): "%2F",
        database.replace(PASSWORD, f"%{PASSWORD}"): "%25",
        database.replace("postgresql", "mysql"): "postgresql://",
    }.items():
        if (command, cause) == ("serve", "refused"):
            continue  # It waits.
        done = home_on(url).invoke(*command.split())
        said = done.stdout + done.stderr
        assert done.returncode and cause in said and PASSWORD not in said, said


@pytest.mark.parametrize("flags", [[], ["--all-spaces"]])
def test_a_daemon_waits_for_a_database_that_is_not_up_yet(home_on, flags):
    with Postgres.started() as postgres:
        postgres.stop()
        with home_on(postgres.url).start("serve", "--port", 0, *flags) as daemon:
            until(lambda: "Waiting for the database" in daemon.stderr)
            postgres.start()
            daemon.wait_for('"serving"')
        assert "refused" in daemon.stderr and PASSWORD not in daemon.stderr


def test_a_user_who_may_not_make_tables_is_told_so(home_on, postgres, database):
    name = database.rpartition("/")[2]
    postgres.sql(f"CREATE ROLE {name} LOGIN PASSWORD '{PASSWORD}'")
    postgres.sql("REVOKE CREATE ON SCHEMA public FROM PUBLIC", url=database)
    home = home_on(database.replace("//planner:", f"//{name}:"))
    assert "the database's owner" in home.invoke("list").stderr
    postgres.sql(f"ALTER DATABASE {name} OWNER TO {name}")
    postgres.sql(f"ALTER SCHEMA public OWNER TO {name}", url=database)
    assert home.invoke("add", "todo buy tea").returncode == 0


async def test_an_add_whose_answer_the_database_loses_is_saved_once(tmp_path, postgres, database):
    with closing(Proxy(database, postgres.port)) as link:
        story = await Story(tmp_path).start(database=link.url)
        link.loses_answer_to = lambda sent: b"buy tea" in sent and link.losses < 2
        await story.add("todo buy tea")
        assert link.losses == 2
        await story.restart(database=database)
        assert await story.titles() == ["buy tea"]
        assert len(await story.events("planner.added")) == 1
        await story.stop()


async def test_a_leader_that_is_replaced_commits_nothing(tmp_path, postgres, database):
    old = await Story(tmp_path / "old").start(database=database)
    await old.add("alarm 7am")
    postgres.sql("DELETE FROM vyre_holders", url=database)
    new = await Story(tmp_path / "new").start(database=f"{database}?connect_timeout=9")
    await old.run_until("Mon 07:01")
    await old.kernel.lost()
    with refused("unavailable", "no longer leads"):
        await old.add("todo buy tea")
    assert await new.rings() == []
    await new.run_until("Mon 07:01")
    assert await new.rings() == ["Mon 07:00"]
    await old.stop()
    await new.stop()


def test_a_unit_is_refused_while_only_the_environment_names_the_database(home, database):
    home.env["PLANNER_DATABASE"] = database
    done = home.run("service")
    assert done.returncode and "kernel.database" in done.stderr + done.stdout
