"""Builds one slice of silver.staff for each of Airflow's data intervals, through Varve's API."""

import time
from datetime import timedelta
from typing import Any

import pendulum
import requests
from airflow.sdk import Variable, dag, task
from airflow.timetables.interval import CronDataIntervalTimetable

TABLE = "silver.staff"
ZONE = "UTC"  # The project's timezone, so that an interval is one of its days.
POLL_SECONDS = 2


def call(method: str, path: str, body: dict[str, Any] | None = None) -> Any:
    headers = {"Authorization": f"Bearer {Variable.get('varve_token')}"}
    answer = requests.request(method, Variable.get("varve_url") + path, json=body, headers=headers, timeout=60)
    if not answer.ok:
        raise RuntimeError(f"Varve answered {answer.status_code}: {answer.text}")
    return answer.json()


@task(retries=2, retry_delay=timedelta(minutes=5))
def build_slice(data_interval_start: pendulum.DateTime | None = None) -> str:
    """Trying again is safe: Varve builds only what is stale."""
    assert data_interval_start, "The run needs a data interval."
    day = data_interval_start.in_timezone(ZONE).to_date_string()
    run = call("POST", "/api/runs", {"select": [f"+{TABLE}"], "slice": day})
    # Polling outlasts proxies' time limits, which ?wait=true might not.
    while run["state"] in ("queued", "running"):
        time.sleep(POLL_SECONDS)
        run = call("GET", f"/api/runs/{run['id']}")

    report = run["report"] or {}
    for warning in report.get("warnings", []):
        print("warning:", warning)
    problems = report.get("failed", []) + report.get("blocked", [])
    if run["state"] == "failed" or problems:
        raise RuntimeError(f"Run {run['id']} did not build {day}: {run.get('error') or problems}")
    return str(run["id"])


@dag(
    schedule=CronDataIntervalTimetable("0 0 * * *", timezone=ZONE),
    start_date=pendulum.datetime(2020, 6, 23, tz=ZONE),
    end_date=pendulum.datetime(2020, 6, 25, tz=ZONE),
    catchup=True,
    max_active_runs=1,
)
def staff() -> None:
    build_slice()


staff()
