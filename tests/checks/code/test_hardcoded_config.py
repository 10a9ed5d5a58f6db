import pytest

from checks.engine import Engine
from checks.registry import all_checks
from tests.support.code import assert_found, each_of, files_of, found_in
from tests.support.miniature import release_of

CHECK = "hardcoded-config"
# Synthetic, and put together here so that no scanner takes this file for a leak.
KEY = "sk-" + "a1B2" * 8

FAULTY = {
    "placeholder": 'API_KEY = "put-your-key-here"  # <-',
    "empty attribute": 'openai.api_key = ""  # <-',
    "environment is written": 'os.environ["GEMINI_API_KEY"] = "YOUR_API_KEY"  # <-',
    "keyword": 'client = Anthropic(api_key="xxx")  # <-',
    "AutoGen's list": 'config_list = [{"model": name, "api_key": "<key>"}]  # <-',
    "known by its shape": f'client = Client("{KEY}")  # <-',
    "model": 'MODEL_NAME = "claude-sonnet-4"  # <-',
    "model under a main guard": 'if __name__ == "__main__":\n    engine = "gpt-4"  # <-',
    "home folder": 'frame = pd.read_csv(f"/Users/someone/{name}.csv")  # <-',
    "drive letter": r'ROOT = r"D:\study\out"  # <-',
    "model in a table of settings": 'llm_config = {"config_list": [{"model": "gpt-4o-mini"}]}  # <-',
    "model picked from a list": 'MODELS = ["gpt-4o", "claude-3"]\nMODEL = MODELS[0]  # <-',
    "model to be filled in": 'MODEL_NAME = ""  # <-',
}

INNOCENT = {
    "settings for each model": 'SETTINGS = {"a": {"model": "gpt-4o"}, "b": {"model": "claude-3"}}',
    "settings that are overridden": """
        FIRST = {"model": "gpt-4o"}
        FIRST.update(loaded)
        SECOND = {"model": "gpt-4o"}
        settings = {**SECOND, **vars(args)}
    """,
    "from the environment": 'API_KEY = os.getenv("OPENAI_API_KEY", "")\nMODEL = os.getenv("MODEL", "gpt-4o")',
    "default of an option": (
        'MODEL = "gpt-4o"\nparser.add_argument("--model", default=MODEL)\nDEFAULT_MODEL = "gpt-4"'
    ),
    "other keys and tokens": (
        'KEY = "score"\nTOKEN = "<eos>"\npad_token = "x"\nAPI_KEY_ENV = "OPENAI_API_KEY"\nsort_key = "a"'
    ),
    "local server": 'client = OpenAI(base_url=url, api_key="EMPTY")',
    "routes and relative paths": 'url = base + "/data/v1"\npath = f"{root}/home/x"\nsink = "/dev/null"',
    "an object's blank settings": """
        class Server:
            def __init__(self):
                self.config = {"api_key": "", "seconds": 60}
    """,
    "an imported module tries itself out": {
        "models/chat.py": 'if __name__ == "__main__":\n    model_name = "llama-70b-chat"',
        "run.py": "from models.chat import Chat",
    },
    "a script for each model": {f"{name}.py": f'MODEL = "{name}"' for name in ("gpt-4", "claude-3", "qwen2")},
    "list of all models": 'MODELS = ["gpt-4o", "claude-3"]',
}


@each_of(FAULTY)
def test_fault_is_found(program):
    assert_found(CHECK, program)


@each_of(INNOCENT)
def test_look_alike_is_left_alone(program):
    assert found_in(CHECK, program) == []


@pytest.mark.parametrize("key", [KEY, "hunter2", "0f" * 16, "correct horse battery"])
def test_no_check_prints_a_key(key):
    program = {
        "study.py": f"""
            import absent; API_KEY = "{key}"
            def one(item, baseline_scores):
                reply = ask(f"You scored {{baseline_scores}} before", api_key="{key}")
                if not reply:
                    reply = ask(item, "{key}")
                return int(reply) if reply else 3  # token = "{key}"
            SECRETS = {{"a": 1, "b": 2, "c": 3, "api_key": "{key}"}}
        """,
        "other.py": 'SECRETS = {"a": 1, "b": 2, "c": 3, "api_key": "other"}',
        "README.md": f'Run `missing.py` with OPENAI_API_KEY="{key}".',
    }
    engine = Engine(release_of(files_of(program)))
    ours = [check for check in all_checks().values() if check.family in ("code", "repository")]
    found = [finding for check in ours for finding in engine.run(check)[1].findings]
    assert {"parse-fallback", "prompt-anchoring", "diverging-constants", "readme-paths"} <= {
        f.check for f in found
    }
    assert not [finding for finding in found if key in finding.model_dump_json()]
