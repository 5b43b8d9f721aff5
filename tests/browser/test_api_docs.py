from playwright.sync_api import expect


def test_the_docs_render_offline_and_run_an_example(app):
    page = app.page
    page.get_by_role("link", name="API docs").click()
    operation = page.locator(".opblock", has=page.locator("[data-path='/v1/risk']"))
    operation.locator(".opblock-summary-control").click()
    expect(operation.locator("textarea")).to_contain_text("model")
    operation.get_by_role("button", name="Execute").click()
    answer = operation.locator(".live-responses-table .response")
    expect(answer.locator(".response-col_status")).to_have_text("200")
    expect(answer).to_contain_text("confusion")
