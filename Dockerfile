# Any Debian-like image with Python 3.11 or later and its venv module.
ARG BASE=docker.io/library/python:3.13-slim

FROM ${BASE} AS build
COPY . /src
RUN python3 -m venv /opt/planner \
    && /opt/planner/bin/pip install --no-cache-dir '/src[all,postgres]'

FROM ${BASE}
RUN useradd --uid 10001 --user-group --create-home planner \
    && install -d -o planner -g planner -m 700 /var/lib/planner /backups
COPY --from=build /opt/planner /opt/planner
COPY deploy/healthcheck.py /opt/planner/healthcheck.py
ENV PATH=/opt/planner/bin:$PATH PLANNER_HOME=/var/lib/planner
USER 10001:10001
VOLUME /var/lib/planner
EXPOSE 7707
HEALTHCHECK --interval=15s --timeout=10s --start-period=30s \
    CMD ["python3", "/opt/planner/healthcheck.py", "7707"]
ENTRYPOINT ["planner"]
CMD ["serve", "--host", "0.0.0.0", "--port", "7707"]
