"""A container's health check: exits with 0 if the planner on this port is well, or stands by."""

import sys
from http.client import HTTPConnection

planner = HTTPConnection("127.0.0.1", int(sys.argv[1]), timeout=8)
planner.request("GET", "/healthz")
answer = planner.getresponse()
body = answer.read().decode()
print(body)
sys.exit(0 if answer.status == 200 or "standby" in body else 1)
