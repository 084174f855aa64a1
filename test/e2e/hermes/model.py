"""A scripted OpenAI-compatible model: it makes the tool call that a test has queued, and keeps the result."""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Model(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.queued = []
        self.results = {}
        self.tools = {}
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def queue(self, tool, arguments, goal=None):
        """Returns the id under which the result will arrive.

        With a goal, the call waits for a turn that starts with those words, such as a subagent's or a cron job's.
        """
        call_id = f"call_{uuid.uuid4().hex[:8]}"
        function = {"name": tool, "arguments": json.dumps(arguments)}
        self.queued.append((goal, {"index": 0, "id": call_id, "type": "function", "function": function}))
        return call_id

    def answer(self, request):
        results = {each["tool_call_id"]: each["content"] for each in request["messages"] if each["role"] == "tool"}
        self.results |= results
        self.tools |= {tool["function"]["name"]: tool["function"] for tool in request.get("tools", [])}
        opening = str(next((each["content"] for each in reversed(request["messages"]) if each["role"] == "user"), ""))
        due = [(goal, call) for goal, call in self.queued if goal is None or goal in opening]
        if due and request.get("tools"):
            self.queued.remove(due[0])
            return {"role": "assistant", "content": None, "tool_calls": [due[0][1]]}
        return {"role": "assistant", "content": f"Finished {next(reversed(results), 'nothing')}."}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path != "/v1/models":
            return self.send_error(404)
        self.reply(json.dumps({"object": "list", "data": [{"id": "scripted", "object": "model"}]}))

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path != "/v1/chat/completions":
            return self.send_error(404)
        message = self.server.answer(request)
        head = {"id": "completion", "created": 0, "model": "scripted"}
        choice = {"index": 0, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}
        if request.get("stream"):
            chunk = head | {"object": "chat.completion.chunk", "choices": [choice | {"delta": message}]}
            self.reply(f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n", "text/event-stream")
        else:
            self.reply(json.dumps(head | {"object": "chat.completion", "choices": [choice | {"message": message}]}))

    def reply(self, text, kind="application/json"):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass
