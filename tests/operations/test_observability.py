import re

from tests.operations.probes import eventually, logged


def test_a_request_logs_one_line_with_its_id_and_no_model(patient):
    model = {"classes": [{"name": "private", "means": [[x]], "covariances": 1} for x in (0, 1)]}
    refused = patient.http.post("/v1/model", json={"model": model}, headers={"X-Request-ID": "order-17"})
    assert "private" in refused.text
    assert refused.headers["x-request-id"] == "order-17"
    [line] = eventually(lambda: logged(patient, "order-17"))
    assert line.keys() == {"time", "id", "method", "path", "status", "ms"}
    assert (line["method"], line["path"], line["status"]) == ("POST", "/v1/model", 422)
    assert "private" not in patient.log.read_text()


def test_an_unfit_request_id_is_replaced(patient):
    given = patient.http.get("/healthz", headers={"X-Request-ID": 'two "words"'}).headers["x-request-id"]
    assert re.fullmatch("[0-9a-f]{16}", given)
    eventually(lambda: logged(patient, given))


def test_a_higher_log_level_leaves_requests_out(strict):
    for _ in range(2):  # the first is recorded before the second is answered
        strict.http.get("/healthz")
    assert "/healthz" not in strict.log.read_text()


def test_callers_cannot_add_metric_labels(patient):
    for method, path in [("GET", "/odd"), ("GET", "/playground/odd"), ("PATCH", "/v1/grid?format=odd")]:
        patient.http.request(method, path)
    metrics = patient.http.get("/metrics").text
    assert 'route="other",status="404"' in metrics
    assert "odd" not in metrics
    assert set(re.findall(r'(\w+)="', metrics)) == {"route", "status", "le"}
