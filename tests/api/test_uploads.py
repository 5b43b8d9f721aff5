import io
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bayes_boundary.schemas.uploads.requests import UPLOADS
from tests.api.test_problems import problem
from tests.support.server import running

NAMES = ["höhe (cm)", "weight, kg", "-age"]
UNNAMED = {
    "classes": [
        {"name": "blue", "means": [[0, 0, 0]], "covariances": 1},
        {"name": "écru", "means": [[1, 2, 3]], "covariances": 2},
    ]
}
NAMED = UNNAMED | {"features": NAMES}
PLANE = {"preset": "esl-book"}
POINTS = np.random.default_rng(0).normal(1, 2, (6, 3))
LABELS = [0, 1, 1, 0, 1, 0]
FRAME = pd.DataFrame(POINTS, columns=NAMES)
CLEAN = FRAME.to_csv(index=False)


def upload(server, content, route="posterior", model=NAMED, **options):
    content = content.encode() if isinstance(content, str) else content
    files = {"request": json.dumps({"model": model, **options}), "points": content}
    return server.http.post(f"/v1/{route}", files=files)


def assert_read(server, content, points=POINTS, route="posterior", model=NAMED, labels=None, **options):
    """The upload gives the very answer that the same points give as JSON."""
    uploaded = upload(server, content, route, model, **options)
    assert uploaded.status_code == 200, uploaded.text
    given = {"points": np.asarray(points).tolist()} | ({"labels": labels} if labels else {})
    assert uploaded.content == server.post(route, model=model, **given, **options).content


def refusal(response):
    [fault] = problem(response, 422)["errors"]
    assert fault["pointer"].startswith("/points")
    return fault["detail"]


def saved(save, *arguments, **options):
    file = io.BytesIO()
    save(file, *arguments, **options)
    return file.getvalue()


AS_PEOPLE_SAVE_IT = {
    "clean": CLEAN,
    "an index": FRAME.to_csv(),
    "no header": FRAME.to_csv(index=False, header=False),
    "other columns and order": FRAME.assign(note='a, "b"\nc', label="?").iloc[:, ::-1].to_csv(),
    "capitals and spaces": FRAME.rename(columns=lambda name: f" {name.upper()} ").to_csv(),
    "a spreadsheet in German": FRAME.to_csv(sep=";", decimal=",", lineterminator="\r\n").encode("cp1252"),
    "a spreadsheet's Unicode text": FRAME.to_csv(sep="\t", decimal=",").encode("utf-16"),
    "quoted decimal commas": FRAME.to_csv(decimal=","),
    "a byte-order mark": CLEAN.encode("utf-8-sig"),
    "old line ends": CLEAN.replace("\n", "\r"),
    "a title": "Survey of 2026,,\nRows,6,\n,,\n" + CLEAN,
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,\n  \n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "notes without a name": FRAME.assign(**{"": "note"}).to_csv(),
    "a NUL in another column": FRAME.assign(note="a\0").to_csv(),
    "R's write.table": FRAME.rename(index=str).to_csv(sep=" ", quoting=2, index_label=False),
    "np.savetxt": saved(np.savetxt, POINTS),
    "aligned columns": saved(np.savetxt, POINTS, "%28.18e"),
    "npy": saved(np.save, POINTS),
    "npy by column, big-endian": saved(np.save, np.asfortranarray(POINTS, ">f8")),
}


@pytest.mark.parametrize("how", AS_PEOPLE_SAVE_IT)
def test_a_file_gives_the_answer_of_its_points(server, how):
    assert_read(server, AS_PEOPLE_SAVE_IT[how])


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        FRAME.assign(label="blue").to_csv(),
        pd.DataFrame(POINTS).to_csv(),
        pd.DataFrame(POINTS, columns=["x1", "x2", "x3"]).to_csv(),
        pd.DataFrame(POINTS[:, ::-1], columns=["X2", "X1", "X0"]).to_csv(),
        saved(np.savetxt, POINTS, header="x0 x1 x2"),
    ],
)
def test_a_model_without_features_takes_columns_by_default_names_or_in_order(server, content):
    assert_read(server, content, model=UNNAMED)


@pytest.mark.parametrize("content", ["petal length\n1.5\n2\n", "1.5\n2", 'petal length\n"1,5"\n2\n'])
def test_one_column(server, content):
    line = {"features": "petal length", "classes": [{"means": mean, "stddevs": 1} for mean in (0, 1)]}
    assert_read(server, content, [[1.5], [2]], model=line)


@pytest.mark.parametrize("view", [None, {"axes": [2, 0]}, {"basis": [[1, 1, 0], [0, 1, 2]]}])
def test_the_services_own_samples_upload(server, view):
    ask = {"model": NAMED, "seed": 1, "view": view}
    points = server.post("samples", **ask).json()["points"]
    assert_read(server, server.post("samples?format=csv", **ask).content, points, view=view)


def test_a_view_needs_only_its_own_columns(server):
    assert_read(server, FRAME.assign(**{NAMES[1]: np.nan}).to_csv(), POINTS[:, [2, 0]], view={"axes": [2, 0]})


@pytest.mark.parametrize("view", [{"axes": [2, 0, 1]}, {"basis": [[0, 0, 1], [1, 0, 0], [0, 2, 0]]}])
def test_named_columns_pass_through_a_view_of_as_many_coordinates(server, view):
    seen = POINTS[:, [2, 0, 1]] * [1, 1, 2 if "basis" in view else 1]
    assert_read(server, CLEAN, seen, view=view)


@pytest.mark.parametrize("labels", [LABELS, np.array(LABELS, float), np.array(["Blue ", "écru"])[LABELS]])
def test_a_plot_reads_labels_as_names_or_indices(server, labels):
    assert_read(
        server, FRAME.assign(Label=labels).to_csv(), route="plot", labels=LABELS, view={"axes": [0, 1]}
    )


def test_a_plot_projects_whole_rows_without_labels(server):
    assert_read(server, CLEAN, route="plot")


@pytest.mark.parametrize(
    ("names", "label", "words"), [("ab", "c", "Line 3, column 3 ('label') has 'c'"), ("10", "1", "could be")]
)
def test_an_unknown_or_ambiguous_label_is_refused(server, names, label, words):
    classes = [{"name": name, "means": [[x, 0]], "covariances": 1} for x, name in enumerate(names)]
    table = f"x0,x1,label\n1,2,{names[0]}\n3,4,{label}\n"
    assert words in refusal(upload(server, table, "plot", {"classes": classes}))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("x0,x1\n1,2\n\n3,\n", "Line 4, column 2 ('x1') is empty"),
        ("x0,x1\n" + "1,2\n" * 40_000 + "3,7 cm\n", "Line 40002, column 2 ('x1') has '7 cm'"),
        ("x0,x1\n1,1e999\n", "has '1e999'"),
        ("NA,1\n2,3\n", "Line 1, column 1 has 'NA'"),
        ("NA,NA\n2,3\n", "Line 1, column 1 has 'NA'"),
        ("x0,x1\n1,2\n3,4\n5\n", "Line 4 has 1 cell(s)"),
        ("x0,x1\n1,5,2\n", "Line 2 has 3 cell(s)"),
        ('x0,x1,note\n1,2,a\n3,4,"b\n5,6,c\n', "Line 3 is not CSV"),
        ("id,x0,x1\na,1,2\nTotal,1,2\n", "Line 3 is a row of totals"),
        ("x0\tx1\n1,234\t5\n", "decimals or thousands"),
        ("x0;x1\n1.234;5\n", "decimals or thousands"),
        ("x0;x1\n1,234;0.5\n", "one decimal mark"),
        ("0,1\n0.5,2\n", "header=False"),
        ("1,2,3\n", "has 3 column(s)"),
        ("x0,y\n1,2\n", "but not 'x1'"),
        ("a,b,c\n1,2,3\n", "has 'a', 'b', 'c', but not 'x0', 'x1'"),
        ("x0,x1,x1\n1,2,3\n", "2 columns named 'x1'"),
        ("1,2\n" * 60 + "," * 300_000, "over 250,000 characters"),
        ("", "no rows"),
        ("data.csv", "put @ before its name"),
        (saved(np.savez, POINTS), "neither text nor a .npy"),
        (saved(np.save, POINTS)[:-8], "cannot be read"),
        (saved(np.save, np.array([[1, None]])), "cannot be read"),
        (saved(np.save, np.ones((2, 2), complex)), "complex128"),
        (saved(np.save, [[1, np.nan]]), "NaN"),
        (saved(np.save, POINTS), "the model has 2"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_a_refusal_names_its_cause(server, content, words):
    assert words in refusal(upload(server, content, model=PLANE))


def test_limits_hold_for_files():
    with running(max_points=5, max_upload_numbers=20) as small:
        assert "max_points" in refusal(upload(small, CLEAN))
        assert "max_upload_numbers" in refusal(upload(small, saved(np.save, np.ones((7, 3), np.int8))))


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"points": CLEAN}, "no part named 'request'"),
        ({"request": "{}", "data": CLEAN}, "extra part 'data'"),
        ({"request": "[]", "points": CLEAN}, "a JSON object"),
        ({"request": '{"points": [1]}', "points": CLEAN}, "Keep one"),
    ],
)
def test_a_form_has_just_its_two_parts(server, files, words):
    assert words in problem(server.http.post("/v1/posterior", files=files), 422)["detail"]


def test_the_request_may_be_a_text_field(server):
    fields = {"request": json.dumps({"model": NAMED})}
    assert server.http.post("/v1/posterior", data=fields, files={"points": CLEAN}).status_code == 200


def test_a_table_as_the_whole_body_is_told_how_to_upload(server):
    assert "-F points=@" in problem(server.http.post("/v1/posterior", content=CLEAN), 400)["detail"]


def test_other_routes_say_that_they_take_no_upload(server):
    assert "takes no upload" in problem(upload(server, CLEAN, "risk"), 400)["detail"]


@settings(
    max_examples=150, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
@given(st.sampled_from(list(AS_PEOPLE_SAVE_IT.values())), st.data())
def test_a_damaged_form_is_answered_or_refused(server, content, data):
    files = {"request": json.dumps({"model": NAMED}), "points": content}
    headers = {"content-type": "multipart/form-data; boundary=b"}
    body = bytearray(server.http.build_request("POST", "/", files=files, headers=headers).read())
    damage = st.sampled_from([b'"', b",", b";", b"\n", b"\0", b"\r\n--b"]) | st.binary(max_size=3)
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(body)))
        body[start : start + data.draw(st.integers(0, 3))] = data.draw(damage)
    assert server.http.post("/v1/posterior", content=bytes(body), headers=headers).status_code in (
        200,
        400,
        422,
    )


@pytest.mark.parametrize(
    "view", [{"axes": [2, 0]}, {"axes": [0, 1], "at": [0, 0, 1]}, {"basis": [[1, 0, 1], [0, 1, 0]]}]
)
def test_a_plot_of_an_upload_takes_every_view(server, view):
    assert_read(server, CLEAN, route="plot", view=view)


@pytest.mark.parametrize(("plain", "uploaded"), UPLOADS.items())
def test_an_upload_has_the_fields_of_its_route(plain, uploaded):
    def types(request):
        return {name: field.annotation for name, field in request.model_fields.items() if name != "points"}

    assert types(uploaded) == types(plain)
