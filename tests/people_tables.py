"""Made-up files in the layouts of WikiTableQuestions and TAT-QA."""

import json

HEADER = "id\tutterance\tcontext\ttargetValue"
TEAMS = (
    "Team\tHome\\ntown\tWins\nOwls\tAda \\p Bay\t1,200\nFoxes\tC:\\\\new\t7\nBees\tElm, Ohio\t7\n"
)
ASKED = [
    ("which team has the most wins?", "Owls"),
    ("which teams have 7 wins?", "Foxes|Bees"),
    ("how many teams are there?", "3 teams"),
    ("where are the owls from?", "Ada \\p Bay"),
]


def _write(path, *lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


def write_wtq(folder, count=12):
    """The last four training questions are for tuning. Each four have a table of their own."""

    def line(prefix, number, table):
        question, answer = ASKED[number % 4]
        _write(folder / f"csv/200-csv/{table}.tsv", TEAMS.replace("1,200", f"1,2{table:02}"))
        return f"{prefix}-{number}\t{question}\tcsv/200-csv/{table}.csv\t{answer}"

    lines = [line("nt", number, number // 4) for number in range(count)]
    _write(folder / "data/training.tsv", HEADER, *lines)
    _write(folder / "data/random-split-1-dev.tsv", HEADER, *lines[-4:])
    forms = ["Owls", "Foxes|Bees", "3.0", "Ada \\p Bay"]
    tagged = [f"{line('nu', number, 99)}\ttokens\t{form}" for number, form in enumerate(forms)]
    header = f"{HEADER}\ttokens\ttargetCanon"
    _write(folder / "tagged/data/pristine-unseen-tables.tagged", header, *tagged)


def _report(name, number):
    new, old = 150 + number, 120
    rows = [["", "2019", "2018"], ["Net\nsales", f"$  {new}", f"${old}"], ["Tax", "(12)", "(9)"]]
    asked = [
        ("What is the change in net sales?", new - old, "arithmetic", "table", "million"),
        ("By what percent?", round(100 * (new - old) / old, 2), "arithmetic", "table", "percent"),
        ("What was the tax in each year?", ["(12)", "(9)"], "multi-span", "table", ""),
        ("In how many years was there tax?", "2", "count", "table-text", ""),
        ("Why did sales rise?", ["demand"], "span", "text", ""),
    ]
    fields = ("question", "answer", "answer_type", "answer_from", "scale")
    questions = [
        dict(zip(fields, each, strict=True), uid=f"{name}{number}-{place}", derivation="HIDDEN")
        for place, each in enumerate(asked)
    ]
    table = {"uid": f"{name}{number}", "table": rows}
    return {"table": table, "paragraphs": [{"text": "HIDDEN"}], "questions": questions}


def write_tatqa(folder):
    for name, numbers in (("dev", range(10)), ("test_gold", range(20, 22))):
        reports = [_report(name, number) for number in numbers]
        _write(folder / f"tatqa_dataset_{name}.json", json.dumps(reports))


def write(root):
    write_wtq(root / "wtq")
    write_tatqa(root / "tatqa")
    return root
