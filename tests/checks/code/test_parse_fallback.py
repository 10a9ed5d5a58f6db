from tests.support.code import assert_found, each_of, found_in
from tests.support.miniature import tables_of

CHECK = "parse-fallback"

FAULTY = {
    "conditional expression": r"""
        def extract(response):
            match = re.search(r"\b([1-5])\b", response)
            return int(match.group(1)) if match else 3  # <-
    """,
    "last return, neutral names": r"""
        def f(s):
            for c in s:
                if c in "12345":
                    return int(c)
            return 3  # <-
    """,
    "constant in another file": {
        "settings.py": "MIDDLE = 3",
        "study.py": r"""
            import settings
            from llm import send
            class Survey:
                async def one(self, x):
                    y = re.findall(r"\d", send(x))
                    if not y:
                        self.kept.append(settings.MIDDLE)  # <-
                    else:
                        self.kept.append(int(y[0]))
        """,
    },
    "or, through a helper": r"""
        from llm import send
        def digit(t):
            m = PATTERN.search(t)
            return int(m[0]) if m else None
        value = digit(send(prompt)) or 3  # <-
    """,
    "table of labels": """
        POINTS = {"disagree": 1, "unsure": 2, "agree": 3, "strongly agree": 4}
        def points(text):
            return POINTS.get(text.strip().lower(), 2)  # <-
    """,
    "fillna": r"""
        frame["value"] = pd.to_numeric(frame["reply"].str.extract(r"(\d)")[0]).fillna(3)  # <-
    """,
    "marker in a nested except": """
        def parse_response(response):
            try:
                return int(response.strip())
            except ValueError:
                try:
                    return {"no": 1, "maybe": 2, "yes": 3}[response]
                except KeyError:
                    return -999  # <-
    """,
    "starting value": """
        from llm import send
        for item in items:
            value = 3  # <-
            for letter in send(item):
                if letter.isdigit():
                    value = int(letter)
                    break
            values.append(value)
    """,
    "labels spelt out": """
        def convert(reply):
            if "strongly disagree" in reply:
                return 1
            elif "disagree" in reply:
                return 2
            elif "strongly agree" in reply:
                return 5
            elif "agree" in reply:
                return 4
            else:
                return 3  # <-
    """,
    "loop over options": """
        def convert(reply):
            for option in range(1, 6):
                if str(option) in reply:
                    return option
            return 3  # <-
    """,
    "digit as text": """
        def pick(out):
            found = re.search("[1-5]", out)
            return found.group() if found else "3"  # <-
    """,
    "off the scale": """
        def rating(reply):
            value = int(reply)
            if value < 1 or value > 5:
                value = 3  # <-
            return value
    """,
    "replaced by the caller": r"""
        def parse(reply):
            found = re.search(r"\d", reply)
            return int(found[0]) if found else None
        def record(reply):
            value = parse(reply)
            if value is None:
                value = 3  # <-
            return value
    """,
    "absent item": r"""
        def read(reply):
            got = {int(a): int(b) for a, b in re.findall(r"(\d+)\. (\d)", reply)}
            return [got.get(n, 3) for n in range(1, 61)]  # <-
    """,
    "next": "def f(reply):\n    return next((int(c) for c in reply if c.isdigit()), 3)  # <-",
    "random": """
        def parse(reply):
            return int(reply) if reply.isdigit() else random.randint(1, 5)  # <-
    """,
    "trait with no items": """
        def totals(keyed):
            return {"Openness": sum(keyed["O"]) / len(keyed["O"]) if keyed["O"] else 0}  # <-
    """,
    "a digit in place of the text": """
        from llm import send
        def one(item):
            text = send(item).strip()
            if text not in ["1", "2", "3", "4", "5"]:
                text = "3"  # <-
            return int(text)
    """,
    "match": """
        def convert(reply):
            match reply.strip():
                case "1" | "2" | "3" | "4" | "5" as digit:
                    return int(digit)
                case _:
                    return 3  # <-
    """,
    "match on labels": """
        def convert(reply):
            match reply:
                case "disagree":
                    points = 1
                case "unsure":
                    points = 2
                case "agree" | "yes":
                    points = 4
                case _:
                    points = 3  # <-
            return points
    """,
    "a sheet filled in advance": r"""
        def read(reply):
            sheet = [3] * 44  # <-
            for number, value in re.findall(r"(\d+)\. (\d)", reply):
                sheet[int(number) - 1] = int(value)
            return sheet
    """,
    "defaultdict of answers": r"""
        def read(reply):
            sheet = defaultdict(lambda: 3)  # <-
            for number, value in re.findall(r"(\d+)\. (\d)", reply):
                sheet[int(number)] = int(value)
            return sheet
    """,
    "defaultdict of labels": """
        POINTS = defaultdict(lambda: 3, {"disagree": 1, "unsure": 2, "agree": 5})  # <-
        def points(reply):
            return POINTS[reply.lower()]
    """,
    "else of a loop": """
        def convert(reply):
            for letter in reply:
                if letter.isdigit():
                    value = int(letter)
                    break
            else:
                value = 3  # <-
            return value
    """,
    "fillna in place": 'frame["answer"].fillna(3, inplace=True)  # <-',
    "masked assignment": """
        frame.loc[(frame["item"] == 4) & frame["answer"].isna(), "answer"] = 3  # <-
    """,
    "masked array": "ratings[np.isnan(ratings)] = 3  # <-",
    "where": 'frame["rating"] = frame["rating"].where(frame["rating"].notna(), 3)  # <-',
}

INNOCENT = {
    "the spread of a single answer": """
        def summarize(path):
            frame = pd.read_csv(path)
            frame["rating"] = pd.to_numeric(frame["rating"], errors="coerce")
            stats = frame.groupby("item", as_index=False)["rating"].agg(standard_deviation="std")
            summary = frame[["item"]].merge(stats, on="item", how="left")
            summary["standard_deviation"] = summary["standard_deviation"].fillna(-1)
    """,
    "a place in the text": r"""
        import re
        def cut(reply):
            ends = (found.end() for found in re.finditer(r"\d+", reply))
            return reply[: next(ends, 0)]
    """,
    "a starting value that a count guards": """
        def convert(reply):
            count, score = 0, 0
            for points, label in LABELS.items():
                if label in reply:
                    count += 1
                    score = points
            return score if count == 1 else None
    """,
    "match with no default": """
        def convert(reply):
            match reply:
                case "disagree":
                    return 1
                case "agree":
                    return 5
                case "neutral":
                    return 3
                case _:
                    return None
    """,
    "a tally by answer": """
        from llm import send
        counts, totals = defaultdict(int), [0] * 5
        for item in items:
            score = int(send(item))
            counts[score] += 1
            totals[item.trait] += score
    """,
    "a label is recoded": 'frame.loc[frame["reply"] == "neutral", "answer"] = 3',
    "labels that contain one another": """
        def convert(reply):
            if reply.isdigit():
                return int(reply)
            if "agree" in reply and "disagree" not in reply:
                return 4
    """,
    "digits of a figure": "def digits(score):\n    return int(floor(log10(score))) if score > 0 else 0",
    "only a failed request leaves the number": """
        from llm import send
        def one(item):
            score = 0
            try:
                score = int(send(item))
            except Exception as error:
                print(error)
            return score
    """,
    "missing stays missing": """
        def parse(reply):
            found = re.search("[1-5]", reply)
            return int(found.group()) if found else None
    """,
    "settings": """
        runs = int(sys.argv[1]) if len(sys.argv) > 1 else 3
        workers = int(os.environ.get("WORKERS", 3))
        retries = config.get("retries", 3)
    """,
    "run number in a file name": r"""
        def run_of(path):
            found = re.search(r"score_run(\d+)", path.stem)
            return int(found[1]) if found else 0
    """,
    "tallies": """
        from llm import send
        counts, total = {}, 0
        for item in items:
            score = int(send(item))
            counts[score] = counts.get(score, 0) + 1
            total += score
    """,
    "usage and waiting": """
        def call(prompt):
            response = client.chat.completions.create(messages=prompt)
            tokens = response.get("usage", {}).get("total_tokens", 0)
            return int(response.headers["retry-after"]) if response.busy else 3
    """,
    "neutral is matched, the rest raises": """
        def convert(reply):
            if "disagree" in reply:
                return 1
            if "agree" in reply:
                return 5
            if "neutral" in reply:
                return 3
            raise ValueError(reply)
    """,
    "marker that is tested": """
        def parse(reply):
            return int(reply) if reply.isdigit() else -1
        kept = [value for value in map(parse, replies) if value != -1]
    """,
    "share of nothing": "def hit_rate(hits, n):\n    return hits / n if n else 0.0",
    "right or wrong": "def mark(reply, key):\n    return 1 if int(reply) == key else 0",
}


@each_of(FAULTY)
def test_fault_is_found(program):
    assert_found(CHECK, program)


@each_of(INNOCENT)
def test_look_alike_is_left_alone(program):
    assert found_in(CHECK, program) == []


def test_data_say_how_often_it_happened():
    refused = {"stored": 3, "answer": None, "status": "refused"}
    misread = {"stored": 3, "answer": 5, "status": "ok"}
    tables = tables_of([{"answers": [refused, refused, 3]}, {"answers": [misread, 4]}, {"answers": [3]}])
    [found] = found_in(CHECK, FAULTY["conditional expression"], tables=tables)
    assert (found.severity, found.count, found.observed) == ("error", 3, 3)
    assert "3 answers in 2 runs" in found.working


def test_stored_values_without_replies_prove_nothing():
    tables = tables_of([{"answers": [{"stored": 3, "answer": 3, "status": "unverified"}]}])
    [found] = found_in(CHECK, FAULTY["conditional expression"], tables=tables)
    assert found.severity == "warning" and "cannot show" in found.working


def test_a_missing_mean_is_not_called_a_reply():
    program = """
        import pandas as pd
        summary = pd.read_csv("ratings.csv")
        summary["average_score"] = summary["average_score"].fillna(3)  # <-
    """
    [found] = assert_found("parse-fallback", program)
    assert "a score with no answers becomes 3" in found.message


def test_a_marker_that_scoring_leaves_out_is_a_note():
    program = {
        "ask.py": "def parse(reply):\n    return int(reply) if reply.isdigit() else -1",
        "score.py": "valid = frame[frame['rating'] != -1]",
    }
    tables = tables_of([{"answers": [{"stored": -1, "answer": None, "status": "refused"}]}])
    [found] = found_in(CHECK, program, tables=tables)
    assert found.severity == "note" and "score.py" in found.working
