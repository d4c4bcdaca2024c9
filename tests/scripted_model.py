"""A provider on loopback that speaks the Messages, Responses and Chat Completions streams.

Its `brain` maps a prompt to a shell command. The model calls the agent's shell tool with it, and
says that it is done when the result comes back. For a lean turn, which has no tools, it gives the
answer itself.
"""

import contextlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-dummy-0123456789-not-a-real-key"
INPUT_TOKENS, OUTPUT_TOKENS = 1000, 100
SHELL_TOOLS = {"Bash": "command", "bash": "command", "shell": "command", "exec_command": "cmd"}
RESULTS = ("tool_result", "function_call_output")


def messages_events(text, call):
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": 1}
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": "m", "content": []}
    yield {"type": "message_start", "message": {**message, "usage": usage}}
    if call:
        block = {"type": "tool_use", "id": "toolu_1", "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": call[1]}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": text}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    stop = {"stop_reason": "tool_use" if call else "end_turn", "stop_sequence": None}
    yield {"type": "message_delta", "delta": stop, "usage": {"output_tokens": OUTPUT_TOKENS}}
    yield {"type": "message_stop"}


def responses_events(text, call):
    response = {"id": "resp_1", "object": "response", "created_at": 1, "model": "m", "output": []}
    yield {"type": "response.created", "response": {**response, "status": "in_progress"}}
    place = {"output_index": 0, "item_id": "item_1"}
    if call:
        item = {"type": "function_call", "call_id": "call_1", "name": call[0], "arguments": ""}
        delta = {"type": "response.function_call_arguments.delta", "delta": call[1]}
        whole = {"arguments": call[1]}
    else:
        item = {"type": "message", "role": "assistant", "content": []}
        delta = {"type": "response.output_text.delta", "content_index": 0, "delta": text}
        whole = {"content": [{"type": "output_text", "text": text, "annotations": []}]}
    item["id"] = "item_1"
    done = {**item, **whole, "status": "completed"}
    yield {"type": "response.output_item.added", "output_index": 0, "item": item}
    yield delta | place
    yield {"type": "response.output_item.done", "output_index": 0, "item": done}
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS, "total_tokens": 1100}
    usage |= {"input_tokens_details": {"cached_tokens": 0}}
    usage |= {"output_tokens_details": {"reasoning_tokens": 0}}
    ending = {"status": "completed", "output": [done], "usage": usage}
    yield {"type": "response.completed", "response": response | ending}


def chat_events(text, call):
    chunk = {"id": "chat_1", "object": "chat.completion.chunk", "created": 1, "model": "m"}
    delta = {"role": "assistant", "content": text}
    if call:
        function = {"name": call[0], "arguments": call[1]}
        calls = [{"index": 0, "id": "call_1", "type": "function", "function": function}]
        delta = {"role": "assistant", "tool_calls": calls}
    yield chunk | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
    reason = "tool_calls" if call else "stop"
    yield chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]}
    usage = {
        "prompt_tokens": INPUT_TOKENS,
        "completion_tokens": OUTPUT_TOKENS,
        "total_tokens": 1100,
    }
    yield chunk | {"choices": [], "usage": usage}
    yield "[DONE]"


STREAMS = {"messages": messages_events, "responses": responses_events, "completions": chat_events}


def spoil(events, fault):
    """A stall comes in mid-answer. Silence and overload come before the answer begins."""
    opening = events[: 1 if "type" in events[0] else 0]
    overload = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
    stalled = events[: 3 if opening else 1]
    return {"stall": stalled, "silence": opening, "overload": [*opening, overload]}.get(
        fault, events
    )


def strings_in(value):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [text for each in value for text in strings_in(each)]
    return [value] if isinstance(value, str) else []


def reply_to(body, model):
    """Text, or a tool's name with its arguments."""
    texts = strings_in(body.get("messages") or body["input"])
    tools = [tool.get("function", tool).get("name") for tool in body.get("tools", [])]
    shell = next((name for name in tools if name in SHELL_TOOLS), None)
    if not tools and "# Your role: improve" in (prompt := "\n".join(texts)):
        return model.brain(prompt), None
    has_result = "tool" in texts or any(kind in texts for kind in RESULTS)
    if (
        (has_result and not model.endless())
        or not shell
        or not (command := model.brain("\n".join(texts)))
    ):
        return "Done.", None
    arguments = {SHELL_TOOLS[shell]: command}
    schema = next(
        json.dumps(t) for t, name in zip(body["tools"], tools, strict=True) if name == shell
    )
    if '"description": {' in schema:
        arguments["description"] = "Does the work"
    return "", (shell, json.dumps(arguments))


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        self.send_json(200 if self.has_key() else 401, {"data": [{"id": "scripted"}]})

    def do_POST(self):
        model = self.server
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        with model.lock:
            model.requests.append({"path": self.path, "headers": dict(self.headers), "body": body})
            fault = model.fault(len(model.requests)) if self.has_key() else 401
        if isinstance(fault, int):
            return self.send_json(fault, {"error": {"message": f"scripted fault for {KEY}"}})
        events = list(STREAMS[self.path.partition("?")[0].split("/")[-1]](*reply_to(body, model)))
        time.sleep(model.delay)
        with contextlib.suppress(ConnectionError):
            self.stream(spoil(events, fault), fault in ("stall", "silence"))
        return None

    def stream(self, events, stall):
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.send_header("transfer-encoding", "chunked")
        self.end_headers()
        for number, event in enumerate(events):
            if isinstance(event, dict) and "response." in event.get("type", ""):
                event["sequence_number"] = number
            name = f"event: {event['type']}\n" if "type" in event else ""
            data = (
                f"{name}data: {event if isinstance(event, str) else json.dumps(event)}\n\n".encode()
            )
            self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data))
        if stall:
            self.server.closed.wait(60)
        self.wfile.write(b"0\r\n\r\n")

    def has_key(self):
        return KEY in (self.headers["x-api-key"], self.headers.get("authorization", "")[7:])

    def send_json(self, status, value):
        data = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(data)))
        if status == 429:
            self.send_header("retry-after", "1")
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        """Requests are kept in `requests`."""


class ScriptedModel(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.brain = lambda prompt: None
        self.fault = lambda count: None
        """For the request with this number: a status, "stall", "silence", "overload" or None."""
        self.delay = 0
        self.endless = lambda: False
        """Whether to call the tool again instead of ending the turn."""
        self.requests = []
        self.lock = threading.Lock()
        self.closed = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_):
        self.closed.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """Clients hang up in many tests."""

    def settings(self, agent="api", provider="openai"):
        """At $0.011 a call."""
        model = [f"agent={agent}", f"model={provider}:scripted", f"base_url={self.url}"]
        return [*model, "price.input=10", "price.output=10"]
