from tests.support.code import assert_found, each_of, found_in
from tests.support.miniature import tables_of

CHECK = "swallowed-errors"

FAULTY = {
    "returns zero": """
        from llm import send
        def ask(prompt):
            try:
                return int(send(prompt))
            except Exception:  # <-
                return 0
    """,
    "logged, then stored as a named constant": """
        FAILED = 0
        class Runner:
            async def go(self, items):
                for item in items:
                    try:
                        out = await self.agent.run(task=item)
                        self.values.append(self.read(out))
                    except (TimeoutError, RuntimeError) as error:  # <-
                        logger.error("failed: %s", error)
                        self.values.append(FAILED)
    """,
    "after the last retry": """
        from llm import send
        def f(x):
            for k in range(3):
                try:
                    return g(send(x))
                except Exception as e:  # <-
                    print(e)
                    time.sleep(2)
            return 0
    """,
    "starting value survives": """
        from llm import send
        for item in items:
            value = 0
            try:
                value = read(send(item))
            except Exception as error:  # <-
                print(error)
            values.append(value)
    """,
    "inside a record": """
        from llm import send
        def one(item):
            try:
                return {"item": item, "score": read(send(item))}
            except Exception as error:  # <-
                return {"item": item, "score": 0, "note": str(error)}
    """,
    "unreadable results": """
        def load(path):
            try:
                with open(path) as file:
                    return json.load(file)
            except Exception:  # <-
                return None
    """,
    "partial rows are dropped": """
        def pairs(cells):
            for cell in cells:
                before = cell["item_scores"]
                for k in range(1, 45):
                    try:
                        value = int(before.get(str(k)))
                    except (TypeError, ValueError):  # <-
                        kept = {}
                        break
                    kept[k] = value
    """,
    "bare, though it prints": r"""
        def convert(reply):
            try:
                values = [int(line[-1]) for line in reply.split("\n")]
            except:  # <-
                values = []
                print("unreadable")
            return values
    """,
    "suppress": """
        from llm import send
        for item in items:
            with contextlib.suppress(Exception):  # <-
                out.append(send(item))
    """,
    "errors that are returned": """
        results = await asyncio.gather(*jobs, return_exceptions=True)
        answers = [0 if isinstance(each, Exception) else each for each in results]  # <-
    """,
    "last after its labels": """
        from llm import send
        def one(index, item):
            try:
                return index, item, int(send(item))
            except Exception:  # <-
                return index, item, 0
    """,
}

INNOCENT = {
    "a parser that gives up with None": """
        def text_of(response):
            try:
                return response.choices[0].message.content
            except Exception:
                return None
    """,
    "even with a bare except": """
        def rating(reply):
            try:
                return int(reply)
            except:
                return None
    """,
    "a stored value that is no number": """
        import csv
        scores = []
        for row in csv.DictReader(open("scores.csv")):
            try:
                score = float(row["score"])
            except ValueError:
                continue
            scores.append(score)
    """,
    "not about results": "try:\n    webbrowser.open(url)\nexcept:\n    pass",
    "a failed parse, which parse-fallback reports": """
        def parse(reply):
            try:
                return int(reply)
            except Exception:
                return 3
    """,
    "returned errors are counted": "failures = sum(1 if isinstance(r, Exception) else 0 for r in results)",
    "retried, then raised": """
        from llm import send
        def ask(prompt):
            for attempt in range(3):
                try:
                    return send(prompt)
                except Exception:
                    time.sleep(1)
            raise RuntimeError("no reply")
    """,
    "logged and missing": """
        from llm import send
        def ask(prompt):
            try:
                return send(prompt)
            except Exception:
                logger.exception("request failed")
                return None
    """,
    "counted": """
        for path in paths:
            try:
                rows.append(json.load(open(path)))
            except Exception:
                unreadable += 1
    """,
    "optional import and clean-up": """
        try:
            import tqdm
        except Exception:
            tqdm = None
        try:
            os.remove(scratch)
        except OSError:
            pass
    """,
    "narrow, and missing": """
        def parse(reply):
            try:
                return int(reply)
            except ValueError:
                return None
    """,
    "search for the first number": """
        def parse(reply):
            for word in reply.split():
                try:
                    return int(word)
                except ValueError:
                    continue
    """,
    "exit status and setting": """
        from llm import send
        def main():
            try:
                port = int(os.environ["PORT"])
            except Exception:
                port = 8000
            try:
                send([])
                return 0
            except Exception as error:
                print(error)
                return 1
    """,
}


@each_of(FAULTY)
def test_fault_is_found(program):
    assert_found(CHECK, program)


@each_of(INNOCENT)
def test_look_alike_is_left_alone(program):
    assert found_in(CHECK, program) == []


def test_data_say_how_often_it_happened():
    tables = tables_of([{"answers": [{"stored": 0, "answer": None, "status": "failed"}, 2]}])
    [found] = found_in(CHECK, FAULTY["returns zero"], tables=tables)
    assert (found.severity, found.count, found.observed) == ("error", 1, 0)


def test_data_without_the_number_say_so():
    [found] = found_in(CHECK, FAULTY["returns zero"], tables=tables_of([{"answers": [1, 2]}]))
    assert found.severity == "warning" and "no case" in found.working
