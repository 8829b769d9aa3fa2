from .loop import train as train
from .model import Model as Model
from .settings import TrainSettings as TrainSettings
from .steps import Batch as Batch
from .steps import State as State
from .steps import init as init
from .steps import train_step as train_step
