import llguidance
import pytest


class Bytes:
    """A tokenizer with a token for each byte."""

    eos_token_id, bos_token_id, special_token_ids = 256, None, (256,)
    tokens = (*(bytes([byte]) for byte in range(256)), b"<end>")

    def __call__(self, text):
        return [*(text if isinstance(text, bytes) else text.encode())]


@pytest.fixture(scope="session")
def accepts():
    """Whether a grammar, which must compile, holds a whole program."""
    vocabulary = llguidance.LLTokenizer(llguidance.TokenizerWrapper(Bytes()))

    def check(grammar, program):
        matcher = llguidance.LLMatcher(vocabulary, grammar, log_level=0)
        assert not matcher.is_error(), matcher.get_error()
        return matcher.consume_tokens([*program.encode()]) and matcher.is_accepting()

    return check
