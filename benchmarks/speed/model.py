"""The scripted model that both systems call. It answers at once, in the fewest calls."""

import json
import random
import re
from collections import defaultdict

from scripted_model import Handler, ScriptedModel, chat_events, strings_in
from scripted_team import NOUNS, role_in


class Author:
    """Gives either system the same series of programs."""

    def __init__(self, problem):
        self.problem = problem
        self.settings, self.words = random.Random(0), random.Random(1)

    def program(self):
        return self.problem.source(self.settings.random())

    def prose(self, words):
        """Each on a subject of its own, so that ideas differ in meaning, as real ones do."""
        return " ".join(self.words.choices(self.words.sample(NOUNS, 5), k=words))

    def answer(self, prompt):
        """What a role ends its turn with. The texts are as long as a real model's."""
        role = role_in(prompt)
        if role == "propose":
            idea = {"title": self.prose(6), "hypothesis": self.prose(35), "plan": self.prose(150)}
            return json.dumps(idea | {"rubric": [self.prose(15) for _ in range(3)]})
        if role == "improve":
            idea = {"title": self.prose(6), "hypothesis": self.prose(35), "plan": self.prose(40)}
            return json.dumps(idea | {"edits": [{"path": "main.py", "new": self.program()}]})
        if role == "check":
            items = range(1, int(re.search(r"each of the (\d+) items", prompt)[1]) + 1)
            judged = [{"item": item, "met": True, "reason": self.prose(15)} for item in items]
            return json.dumps({"judgements": judged})
        answers = {
            "attack": {"loopholes": []},
            "implement": {"notes": self.prose(40)},
            "inspect": {"how": self.prose(40), "fault": None},
        }
        return json.dumps(answers[role])

    def reply(self, messages):
        """Text, or a tool's name with its arguments."""
        prompt = "\n".join(strings_in(messages))
        if role_in(prompt) == "implement" and messages[-1]["role"] != "tool":
            return "", ("edit", json.dumps({"path": "main.py", "old": "", "new": self.program()}))
        return self.answer(prompt), None


class Prompt(Handler):
    disable_nagle_algorithm = True  # Or a delayed acknowledgement adds 40 ms to some calls.

    def do_POST(self):  # noqa: N802
        model = self.server
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        with model.lock:
            model.calls += 1
        if body.get("stream"):
            model.note(body)
            return self.stream(list(chat_events(*model.author.reply(body["messages"]))), False)
        # The peer asks for a whole program, with no stream.
        message = {"role": "assistant", "content": f"```python\n{model.author.program()}```"}
        choice = {"index": 0, "message": message, "finish_reason": "stop"}
        return self.send_json(200, {"id": "chat_1", "model": "m", "choices": [choice]})


class Model(ScriptedModel):
    def __init__(self, problem):
        super().__init__()
        self.RequestHandlerClass = Prompt
        self.author, self.calls = Author(problem), 0
        self.openings = defaultdict(list)
        """For each role, its turns' first requests: the tools, then the messages."""

    def note(self, body):
        if body["messages"][-1]["role"] == "user":
            texts = [json.dumps(body.get("tools")), *(each["content"] for each in body["messages"])]
            self.openings[role_in(texts[-1])].append("".join(texts))
