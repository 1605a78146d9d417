"""Where keys go. A loopback proxy answers for every other host."""

import json
import pickle
import ssl
import traceback

import pytest

import msapandas as msa
from tests.server import Reply, certified, completion, refusal
from tests.studies import design, raising, run

KEY = "sk-Zq3/x9+TestOnly"


@pytest.fixture
def proxy(serve, monkeypatch):
    server = serve(
        lambda request: "x" if "Authorization" in request.headers else refusal(401)
    )
    monkeypatch.setenv("http_proxy", server.url.removesuffix("/v1"))
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    return server


@pytest.mark.parametrize(
    ("api_key", "header"),
    [(None, f"Bearer {KEY}"), ("", None), ("own\n", "Bearer own")],
)
def test_loopback_gets_the_environments_key_unless_told_otherwise(
    ask, monkeypatch, api_key, header
):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert ask("x", api_key=api_key)[1][0].headers["Authorization"] == header


@pytest.mark.parametrize(
    "host",
    ["llm.invalid", "api.openai.com.invalid", "localhost.invalid", "127.0.0.1.invalid"],
)
def test_another_host_does_not_get_the_environments_key(proxy, host):
    row = run(design(1), msa.backend_openai_compatible(f"http://{host}/v1")).iloc[0]
    (request,) = proxy.requests
    assert request.path == f"http://{host}/v1/chat/completions" and KEY not in str(
        request.headers
    )
    assert "api_key=" in row.error


def test_the_host_in_openai_base_url_does(proxy, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://gateway.invalid/v1")
    run(design(1), msa.backend_openai_compatible("http://gateway.invalid/v1"))
    assert proxy.requests[0].headers["Authorization"] == f"Bearer {KEY}"


def test_netrc_does_not_replace_the_key(ask, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login me password other")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    assert ask("x", api_key=KEY)[1][0].headers["Authorization"] == f"Bearer {KEY}"


def test_redirects_are_not_followed(ask, serve):
    elsewhere = serve()
    row, _ = ask(
        Reply(b"", 307, {"Location": elsewhere.url + "/chat/completions"}),
        headers={"api-key": KEY},
    )
    assert "HTTP 307: redirected" in row.error and not elsewhere.requests


def test_certificates_are_checked_against_the_ca_bundle(
    serve, hurried, tmp_path, monkeypatch
):
    authority, context = (
        pytest.importorskip("trustme").CA(),
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER),
    )
    authority.issue_cert("127.0.0.1").configure_cert(context)
    server = serve(tls=context)
    assert (
        "REQUESTS_CA_BUNDLE"
        in run(design(1), msa.backend_openai_compatible(server.url, KEY)).error[0]
    )
    assert not server.requests
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
    assert (
        run(design(), msa.backend_openai_compatible(server.url, KEY)).response.count()
        == 4
    )


@pytest.mark.parametrize(
    "reply",
    [
        refusal(401, f"Incorrect key: {KEY}"),
        refusal(400, "x" * 1975 + KEY),
        Reply(json.dumps({"detail": KEY}).replace("/", "\\/").encode(), 400),
        Reply([f"Bearer {KEY}"], 502, {"x-should-retry": "false"}),
        completion(f"You sent {KEY}", id=KEY, usage={KEY: [KEY]}),
        completion(KEY, "error"),
    ],
)
@pytest.mark.parametrize("given", ["api_key", "header", "query"])
def test_an_echoed_key_shows_nowhere(serve, hurried, tmp_path, capsys, reply, given):
    url = serve(lambda _: reply).url + (
        "?key=sk-Zq3%2Fx9%2BTestOnly" if given == "query" else ""
    )
    options = {
        "api_key": {"api_key": KEY},
        "header": {"headers": {"Authorization": f"Bearer {KEY}"}},
    }
    backend = msa.backend_openai_compatible(url, **options.get(given, {}))
    shown = [repr(backend)]
    for action in (
        lambda: design(1).msa.run(
            backend, store=tmp_path / "runs.csv", max_consecutive_errors=1
        ),
        lambda: backend("Hi", "m", {}),
    ):
        try:
            shown.append(str(action()))
        except Exception as error:
            shown += traceback.format_exception(error)
    assert "Zq3" not in "".join(
        [*shown, *capsys.readouterr(), (tmp_path / "runs.csv").read_text()]
    )


def test_a_malformed_or_misplaced_key_is_not_quoted():
    for arguments in (
        {"api_key": KEY + "\nx"},
        {"base_url": KEY},
        {"extra_headers": {"api-key": KEY}},
        {"headers": {"api-key": KEY + "é"}},
    ):
        with pytest.raises(ValueError) as raised:
            msa.backend_openai_compatible(**arguments)
        assert "Zq3" not in "".join(traceback.format_exception(raised.value))


def test_a_placeholder_key_does_not_alter_an_answer(ask):
    headers = {"X-Design": "round-2-of-3"}
    assert (
        ask("whatever round-2-of-3", api_key="whatever", headers=headers)[0].response
        == "whatever round-2-of-3"
    )


@pytest.mark.parametrize(
    ("host", "sent"), [("api.openai.com", f"Bearer {KEY}"), ("llm.invalid", None)]
)
def test_https_goes_through_the_proxys_tunnel(serve, tmp_path, monkeypatch, host, sent):
    authority, context = (
        pytest.importorskip("trustme").CA(),
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER),
    )
    authority.issue_cert(host).configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    server = serve(tls=context)
    proxy = serve(lambda _: server.server_port)
    monkeypatch.setenv("https_proxy", f"http://me:pass@127.0.0.1:{proxy.server_port}")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert (
        run(
            design(3),
            msa.backend_openai_compatible(f"https://{host}/v1"),
            concurrency=1,
        ).response.count()
        == 3
    )
    (tunnel,), headers = proxy.requests, server.requests[0].headers
    assert (
        tunnel.path == f"{host}:443"
        and "Proxy-Authorization" in tunnel.headers
        and KEY not in str(tunnel.headers)
    )
    assert (
        headers["Host"],
        headers["Authorization"],
        headers["Proxy-Authorization"],
    ) == (host, sent, None)


@pytest.mark.parametrize(
    ("make", "variable", "host", "is_sent"),
    [
        (msa.backend_openai_compatible, "OPENAI_API_KEY", "eu.api.openai.com", True),
        (msa.backend_openai_compatible, "OPENAI_API_KEY", "notapi.openai.com", False),
        (msa.backend_openai_compatible, "OPENAI_API_KEY", "api.anthropic.com", False),
        (msa.backend_anthropic, "ANTHROPIC_API_KEY", "api.anthropic.com", True),
        (msa.backend_anthropic, "ANTHROPIC_API_KEY", "notapi.anthropic.com", False),
        (msa.backend_anthropic, "OPENAI_API_KEY", "api.anthropic.com", False),
    ],
)
def test_a_key_goes_to_its_provider_but_not_to_a_like_name(
    impersonate, monkeypatch, make, variable, host, is_sent
):
    server = impersonate(host)
    monkeypatch.setenv(variable, KEY)
    run(design(1), make(base_url=f"https://{host}/v1"))
    assert (KEY in str(server.requests[0].headers)) == is_sent


def test_ssl_cert_file_is_honoured(serve, tmp_path, monkeypatch):
    server = serve(tls=certified("127.0.0.1", tmp_path / "ca.pem"))
    monkeypatch.delenv("REQUESTS_CA_BUNDLE", raising=False)
    monkeypatch.delenv("CURL_CA_BUNDLE", raising=False)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    assert (
        run(design(), msa.backend_openai_compatible(server.url)).response.count() == 4
    )


def test_a_pickled_backend_holds_no_key_that_it_does_not_send(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    backend = msa.backend_openai_compatible("http://127.0.0.1:1/v1", api_key="")
    assert b"Zq3" not in pickle.dumps(backend)


@pytest.mark.parametrize("variable", ["OPENAI_API_KEY", "HF_TOKEN"])
def test_a_functions_exception_loses_the_environments_keys(monkeypatch, variable):
    monkeypatch.setenv(variable, KEY)
    row = run(design(1), raising(OSError(f"Bad key {KEY}"))).iloc[0]
    assert row.error == "OSError: Bad key [redacted]"
