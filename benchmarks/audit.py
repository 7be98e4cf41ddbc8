"""What it costs to explain a figure."""

from pathlib import Path

from bench import VARVE, Arena, Timings, day, report

SOURCES = """sources:
  bronze.sales: {files: "landing/sales_{date}.csv", delivery: events, event_time: sold, key: id}
  bronze.rates: {files: "landing/rates_{date}.csv", key: currency}
"""
LEDGER = "select s.*, s.amount * r.rate as net from bronze.sales s join bronze.rates r using (currency)"
MODELS = {
    "silver/kept": ("kind: interval", "select * from silver.staff where amount > 1"),
    "gold/shops": ("kind: interval", "select shop, sum(net) as net from silver.kept group by 1"),
    "gold/regions": ("kind: interval", "select shop % 10 as region, sum(net) as net from gold.shops group by 1"),
    "gold/monthly": ("kind: interval\ngrain: month", "select region, sum(net) as net from gold.regions group by 1"),
}


def model(settings: str, query: str) -> str:
    return f"/*---\n{settings}\n---*/\n{query}"


def sales(number: int, raised: int = 0) -> str:
    return f"""select {number} * 10000 + i as id, date '{day(number)}' + to_seconds(i) as sold, hash(i) % 200 as shop,
        'C' || i % 5 as currency, ((hash(i + {number}) % 50000) / 100 + {raised})::decimal(12, 2) as amount from range(10000) t(i)"""


def rates(raised: float = 0) -> str:
    return f"select 'C' || i as currency, (1 + i / 10 + {raised})::decimal(8, 4) as rate from range(5) t(i)"


def restate_march(root: Path, days: int, repeats: int) -> tuple[Timings, Timings]:
    """Returns the times of explaining four causes, and of the run that rebuilt the month for them."""
    arena = Arena(root, SOURCES, model("kind: interval", LEDGER))
    project = arena.project("varve")
    (project / "models/gold").mkdir()
    for name, (settings, query) in MODELS.items():
        (project / f"models/{name}.sql").write_text(model(settings, query))
    arena.land_all(
        [(f"sales_{day(number)}.csv", sales(number)) for number in range(days)]
        + [(f"rates_{day(number)}.csv", rates()) for number in range(days)]
    )
    Timings().run(arena.command("varve"))
    explaining, running = Timings(), Timings()
    for turn in range(1, repeats + 1):
        Timings().run([VARVE, "tag", f"pack-{turn}", "-p", str(project)])
        arena.land_all(
            [(f"sales_{day(number)}.csv", sales(number, turn)) for number in (62, 80)]
            + [(f"rates_{day(70)}.csv", rates(turn / 100))]
        )
        (project / "models/silver/staff.sql").write_text(model("kind: interval", f"{LEDGER} where s.shop <> {turn}"))
        running.run([*arena.command("varve"), "--slice", "2010-03"])
        question = ["gold.monthly", "--slice", "2010-03", "--since", f"pack-{turn}"]
        explaining.run([VARVE, "why", *question, "-p", str(project)])
    return explaining, running


def why(root: Path, repeats: int) -> None:
    year, run = restate_march(root / "year", 365, repeats)
    short, _ = restate_march(root / "short", 91, repeats)
    others = {"the run that rebuilt it": run, "with three months of history": short}
    report("Explaining a month with four causes, through five models over a year of 10,000 rows a day", year, others)
