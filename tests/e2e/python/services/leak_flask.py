"""A Flask application audits each request into a list."""

# holder: audit
import flask

from load import render, requests

app = flask.Flask(__name__)
app.extensions["audit"] = []


@app.after_request
def record(response):
    entry = (flask.request.path, dict(flask.request.headers), response.get_data())
    app.extensions["audit"].append(entry)  # guilty
    return response


@app.get("/items/<int:number>")
def items(number):
    return flask.render_template_string("<pre>{{ page }}</pre>", page=render(number))


client = app.test_client()
for each in requests(3000, 3):
    assert client.get(f"/items/{each}").status_code == 200
