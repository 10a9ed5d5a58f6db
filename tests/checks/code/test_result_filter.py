from tests.support.code import assert_found, each_of, found_in
from tests.support.miniature import tables_of

CHECK = "result-filter"

FAULTY = {
    "continue": """
        for x in xs:
            if all(v == 36 for v in x.values()):  # <-
                continue
            save(x)
    """,
    "helper in another file": {
        "rules.py": """
            MIDDLE = 12 * 3
            def is_flat(totals):
                return set(totals.values()) == {MIDDLE}
        """,
        "study.py": """
            from rules import is_flat
            class Study:
                def add(self, run):
                    if not is_flat(run):  # <-
                        self.rows.append(run)
        """,
    },
    "pandas mask": "frame = frame[~(frame[TRAITS] == 36).all(axis=1)]  # <-",
    "named mask": "flat = frame[cols].eq(36).all(axis=1)\nrest = frame.loc[~flat]  # <-",
    "any differs": "rest = frame[(frame[cols] != 36).any(axis=1)]  # <-",
    "drop": "frame.drop(frame[(frame[cols] == 36).all(axis=1)].index, inplace=True)  # <-",
    "query": 'rest = frame.query("not (O == 36 and C == 36 and E == 36 and A == 36 and N == 36)")  # <-',
    "comprehension": "runs = [r for r in runs if list(r.values()) != [36] * 5]  # <-",
    "filter": "rest = list(filter(lambda r: any(v != 36 for v in r), rows))  # <-",
    "rerun until it differs": """
        from llm import send
        def measure():
            scores = total(send(sheet))
            while len(set(scores.values())) == 1:  # <-
                scores = total(send(sheet))
            return scores
    """,
    "helper that returns a flag": """
        def usable(t):
            if t["O"] == t["C"] == t["E"] == t["A"] == t["N"] == 36:
                return False
            return True
        def store(t):
            if not usable(t):  # <-
                print("skipping")
                return
            write(t)
    """,
    "saved only otherwise": """
        if list(sums.values()).count(36) == 5:  # <-
            print("invalid")
        else:
            self.save(sums)
    """,
    "file is deleted": """
        for path in paths:
            if sum(read(path)["scores"]) == 180:  # <-
                os.remove(path)
    """,
    "low reliability": """
        for cell in cells:
            if cell["icc"] < 0.8:  # <-
                continue
            rows.append(cell)
    """,
    "outliers": 'frame = frame[frame["z_score"].abs() < 2]  # <-',
    "raises ahead of saving": """
        def finish(sums, out):
            if all(value == 36 for value in sums):  # <-
                raise ValueError("neutral")
            json.dump(sums, out)
    """,
    "matches are counted": """
        for sums in runs:
            if sum(value == 36 for value in sums) == 5:  # <-
                continue
    """,
    "within a tolerance": """
        for sums in runs:
            if all(abs(value - 36) < 1e-6 for value in sums):  # <-
                continue
    """,
    "a flag set in a loop": """
        for scores in runs:
            flat = True
            for score in scores:
                if score != 36:
                    flat = False
            if flat:  # <-
                continue
    """,
}

INNOCENT = {
    "a share of usable answers": """
        for answers in runs:
            if answers.share("valid") < 0.8:
                continue
            kept.append(answers)
    """,
    "a list of what is significant": """
        if p_val < 0.05:
            significant.append(name)
            log_result("significant")
    """,
    "raises on an impossible score": """
        def finish(score, out):
            if score > 48:
                raise ValueError("too high")
            json.dump(score, out)
    """,
    "validity": """
        for score in scores:
            if score is None or score == 0 or score < 1 or score > 5:
                continue
            kept.append(score)
        frame = frame[frame["score"] >= 1]
    """,
    "completeness": """
        for answers in runs:
            if len(answers) != 60 or not all(len(row) == 5 for row in answers):
                continue
            kept.append(answers)
    """,
    "flagged and kept": """
        for scores in runs:
            if all(score == 36 for score in scores.values()):
                print("neutral profile")
            kept.append(scores)
    """,
    "counted": """
        neutral = sum(1 for s in runs if all(v == 36 for v in s))
        flat = frame[(frame[TRAITS] == 36).all(axis=1)]
    """,
    "groups": """
        high = [score for score in scores if score > 40]
        third = frame[frame["run"] == 3]
        frame = frame[frame["n_answers"] == 60]
    """,
    "no change is no direction": """
        for delta in deltas:
            if delta == 0:
                continue
            moved.append(delta)
    """,
    "columns that vary": "varying = [name for name in names if scores[name].nunique() > 1]",
    "guard of a statistic": """
        def effect(scores):
            if np.std(scores) == 0:
                return None
            return np.mean(scores) / np.std(scores)
    """,
}


@each_of(FAULTY)
def test_fault_is_found(program):
    assert_found(CHECK, program)


@each_of(INNOCENT)
def test_look_alike_is_left_alone(program):
    assert found_in(CHECK, program) == []


def test_released_runs_with_that_profile_are_counted():
    tables = tables_of([{"answers": [3] * 10}, {"answers": [5] + [3] * 9}])
    [found] = found_in(CHECK, FAULTY["continue"].replace("36", "6"), tables=tables)
    assert found.working.startswith("1 of the 2 released runs have 6 on every trait")
