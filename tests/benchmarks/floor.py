"""A server that does next to nothing: Skillgene's routes over dictionaries, with no token, check or disk.

Its figures are the cost of the client, the browser and HTTP themselves, which no product can go below.
"""

import html
from functools import cache
from itertools import count
from urllib.parse import parse_qs

import orjson

texts, histories, live, ids = {}, {}, {}, count()


def add(name, body):
    texts[revision := str(next(ids))] = body["content"]
    histories.setdefault(name, []).append(revision)
    return {"skill_id": name, "gene_id": name, "revision_id": revision}


@cache
def context():
    return orjson.dumps({"skills": [{"slug": name, "content": texts[revision]} for name, revision in live.items()]})


def answer(route, query, body):
    match route:
        case ["projects", _, "skills", name]:
            return {"content": texts[live[name]]}
        case ["projects", _, "skills"]:
            return add(body["content"].split("name: ", 1)[1].split("\n", 1)[0], body)
        case ["projects", _, "genes", name, "revisions"] if body:
            return add(name, body)
        case ["projects", _, "genes", name, "revisions"]:
            newest = histories[name][::-1][: int(parse_qs(query)["limit"][0])]
            return {"items": [{"revision_id": revision} for revision in newest]}
        case ["projects", _, "genes", name, "select"]:
            live[name] = body["selected_revision_id"]
            context.cache_clear()
    return {}


def application(environ, start_response):
    route, body = environ["PATH_INFO"].strip("/").split("/"), environ["wsgi.input"].read()
    if route[-1] == "evolution":
        old, new = (texts[revision].splitlines() for revision in histories[route[-2]])
        start_response("200 OK", [("Content-Type", "text/html; charset=utf-8")])
        return [f"<pre>{html.escape(chr(10).join(set(old) ^ set(new)))}</pre>".encode()]
    start_response("200 OK", [("Content-Type", "application/json")])
    if route[-1] == "context":
        return [context()]
    return [orjson.dumps(answer(route, environ["QUERY_STRING"], body and orjson.loads(body)))]
