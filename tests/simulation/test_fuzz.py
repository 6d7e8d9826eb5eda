import subprocess
import sys

import pytest


@pytest.mark.sqlite
def test_every_tool_answers_or_refuses_edge_values_and_the_space_rings_on(pytestconfig):
    command = [sys.executable, "-m", "tests.simulation.fuzz", "--seeds", "1"]
    done = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
