from .client import Client as Client
from .errors import TOO_LONG as TOO_LONG
from .errors import ServerError as ServerError
from .prompts import Given as Given
from .prompts import Prompt as Prompt
from .protocol import ModelSettings as ModelSettings
from .protocol import Reply as Reply
