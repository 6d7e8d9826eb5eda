import subprocess
import sys


def test_each_limit_is_met_and_refused_under_a_cap_on_memory_and_time(tmp_path, pytestconfig):
    command = [sys.executable, "-m", "tests.simulation.limits", tmp_path]
    done = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
