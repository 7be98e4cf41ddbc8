"""Adds the port to a new Superset, and asks for the rows of a line chart as its page does."""

import datetime
import os
import sys
from pathlib import Path

home = Path(sys.argv[1])
(home / "superset_config.py").write_text(
    "SECRET_KEY = 'only for a test on loopback'\nWTF_CSRF_ENABLED = TALISMAN_ENABLED = RATELIMIT_ENABLED = False\n"
    f"SQLALCHEMY_DATABASE_URI = 'sqlite:///{home}/superset.db'\n"
)
os.environ |= {"SUPERSET_HOME": str(home), "SUPERSET_CONFIG_PATH": str(home / "superset_config.py")}

from superset import appbuilder, db, security_manager  # noqa: E402
from superset.app import create_app  # noqa: E402

app = create_app()
with app.app_context():
    security_manager.user_model.metadata.create_all(db.engine)
    appbuilder.add_permissions(update_perms=True)
    security_manager.sync_role_definitions()
    security_manager.add_user("admin", "", "", "admin@example.test", security_manager.find_role("Admin"), "admin")
browser = app.test_client()
login = browser.post("/api/v1/security/login", json={"username": "admin", "password": "admin", "provider": "db"})
browser.environ_base["HTTP_AUTHORIZATION"] = "Bearer " + login.json["access_token"]


def ask(path, body=None):
    answer = browser.open("/api/v1/" + path, method="POST" if body else "GET", json=body)
    assert answer.status_code < 300, answer.text
    return answer.json


address = "postgresql://{PGUSER}:{PGPASSWORD}@{PGHOST}:{PGPORT}/varve".format_map(os.environ)
database = ask("database/", {"database_name": "varve", "sqlalchemy_uri": address})["id"]
tables = ask(f"database/{database}/tables/?q=(schema_name:gold)")["result"]
dataset = ask("dataset/", {"database": database, "schema": "gold", "table_name": tables[0]["value"]})["id"]
for time in ("day", "placed"):
    query = {
        "columns": [{"columnType": "BASE_AXIS", "sqlExpression": time, "label": time, "timeGrain": "P1D"}],
        "metrics": [
            {"expressionType": "SIMPLE", "aggregate": "SUM", "column": {"column_name": "amount"}, "label": "sum"}
        ],
        "filters": [{"col": time, "op": "TEMPORAL_RANGE", "val": "2020-06-25 : 2020-06-30"}],
    }
    rows = ask("chart/data", {"datasource": {"id": dataset, "type": "table"}, "queries": [query]})["result"][0]["data"]
    days = [datetime.datetime.fromtimestamp(row[time] / 1000 + 12 * 3600, datetime.UTC).date() for row in rows]
    print("chart", time, [(str(day), row["sum"]) for day, row in zip(days, rows, strict=True)])
