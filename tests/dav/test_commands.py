from tests.surfaces.processes import Home, objects


def test_passwords_are_made_listed_and_revoked(tmp_path):
    home = Home(tmp_path)

    def password(*arguments, **options):
        return home.invoke("calendar", "password", *arguments, **options)

    made = password("work", "phone", terminal=True)
    assert "User name  owner" in made.stdout and "--url" in made.stderr
    [listed] = objects(password("--list").stdout)
    assert listed["name"] == "work phone"
    assert "never used" in password("--list", terminal=True).stdout
    assert password("tablet", "--list").returncode == 2
    assert objects(password("--revoke", listed["id"][:4]).stdout)[0]["revoked"]
    assert "No app passwords" in password("--list", terminal=True).stdout
