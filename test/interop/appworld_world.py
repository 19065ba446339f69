"""
AppWorld's own server, shell, apps and evaluator, over made-up data in place of the benchmark's download.

  appworld_world.py make    writes the data under APPWORLD_ROOT
  appworld_world.py serve   serves it on the loopback interface
"""

import json
import sys
from pathlib import Path

from appworld import path_store

DATA = Path(path_store.data)
PERSON = {"first_name": "Jo", "last_name": "Ito", "email": "jo@example.com", "phone_number": "5550100100"}
BIRTHDAY = "1990-04-01"
TASKS = {
    "train": {"born_1": ("In which year was I born?", "1990"), "born_2": ("In which month was I born?", "April")},
    "test_normal": {"name_1": ("What is my last name?", "Ito"), "name_2": ("What is my first name?", "Jo")},
}
EVALUATION = """
def evaluate(test, public_data, private_data, main_user, models, ground_truth_answer):
    import json
    task = models.end.supervisor.Task.all()[0]
    with test("the task is marked complete."):
        test.case(task.status, "==", "success")
    with test("the answer is right."):
        test.answer(json.loads(task.answer) if task.status else None, ground_truth_answer)
"""
METADATA = {"mode": "minimal", "difficulty": 1, "num_apps": 1, "num_apis": 2, "num_solution_code_lines": 2}
TESTS = [{"requirement": each, "label": "no_op_fail"} for each in ("the task is marked complete.", "the answer is right.")]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def make():
    from appworld.apps import get_all_apps
    from appworld.collections.models import ModelCollection
    from appworld.common.constants import DB_VERSION

    base = DATA / "base_dbs"
    base.mkdir(parents=True)
    models = ModelCollection.load(str(base), load_apps=get_all_apps(), create_db=True)
    models.admin.MainUser.create(**PERSON, birthday=BIRTHDAY, sex="female").save()
    models.supervisor.Supervisor.create(**PERSON, birthday=BIRTHDAY, sex="female").save()
    models.supervisor.Task.create(supervisor_id=1, instruction="See the prompt.").save()
    for app in get_all_apps():
        write(DATA / "api_docs" / "standard" / f"{app}.json", "{}")
    for split, tasks in TASKS.items():
        write(DATA / "datasets" / f"{split}.txt", "\n".join(tasks))
        for task_id, (instruction, answer) in tasks.items():
            folder = DATA / "tasks" / task_id
            specs = {"instruction": instruction, "supervisor": PERSON, "datetime": "2023-05-18T12:00:00"}
            write(folder / "specs.json", json.dumps({**specs, "db_version": DB_VERSION}))
            for app in get_all_apps():
                write(folder / "dbs" / f"{app}.jsonl", "")
            truth = {"metadata": METADATA, "public_data": {}, "private_data": {}}
            for name, value in {**truth, "answer": answer, "test_data": TESTS}.items():
                write(folder / "ground_truth" / f"{name}.json", json.dumps(value))
            write(folder / "ground_truth" / "evaluation.py", EVALUATION)


if sys.argv[1] == "make":
    make()
else:
    from appworld.serve.environment import app
    from loopback import serve

    serve(app)
