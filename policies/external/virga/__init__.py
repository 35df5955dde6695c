"""Write policies for the Virga simulator, train them with Gymnasium, and read its results."""

from ._adviser import Adviser, Menu, Turns
from ._agent import Agent
from ._broker import Broker, Link, Site, SiteForecast, Sites
from ._command import VirgaError
from ._consolidator import Consolidator, Plan, PlannedHost
from ._environments import Env
from ._hardware import VM, Hardware
from ._keep_alive import Function, KeepAlive
from ._mechanism import Auction, Bid, Mechanism
from ._models import Model
from ._placer import Candidates, Host, Placer
from ._protocol import Policy
from ._responder import Responder
from ._scaling import Autoscaler, Frequency, Governor, HostLoad, Pool
from ._scheduler import Scheduler, View
from ._search import Problem, Search
from ._signals import Signal
from ._stored import Results, load
from ._studies import run, tune
from ._tasks import Forecast, Forecasts, Input, Level, Machine, Share, Supply, Task, Tenant
from ._uploader import Neighbour, Uploader
from ._vector import VectorEnv

__all__ = [
    "VM",
    "Adviser",
    "Agent",
    "Auction",
    "Autoscaler",
    "Bid",
    "Broker",
    "Candidates",
    "Consolidator",
    "Env",
    "Forecast",
    "Forecasts",
    "Frequency",
    "Function",
    "Governor",
    "Hardware",
    "Host",
    "HostLoad",
    "Input",
    "KeepAlive",
    "Level",
    "Link",
    "Machine",
    "Mechanism",
    "Menu",
    "Model",
    "Neighbour",
    "Placer",
    "Plan",
    "PlannedHost",
    "Policy",
    "Pool",
    "Problem",
    "Responder",
    "Results",
    "Scheduler",
    "Search",
    "Share",
    "Signal",
    "Site",
    "SiteForecast",
    "Sites",
    "Supply",
    "Task",
    "Tenant",
    "Turns",
    "Uploader",
    "VectorEnv",
    "View",
    "VirgaError",
    "load",
    "run",
    "tune",
]
