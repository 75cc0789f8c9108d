"""Performing the steps of a flow, in sync code and in asyncio."""

from __future__ import annotations

import asyncio
import functools
import inspect
import time
from collections.abc import Awaitable, Callable

from interlock._steps import Execute, Flow, Send, Sleep, Step, T


def drive(flow: Flow[T], send: Callable[[Send], object]) -> T:
    resume: Callable[[], Step] = functools.partial(flow.send, None)
    while True:
        try:
            step = resume()
        except StopIteration as end:
            result: T = end.value
            return result
        try:
            resume = functools.partial(flow.send, _perform(step, send))
        except BaseException as error:
            resume = functools.partial(flow.throw, error)


def _perform(step: Step, send: Callable[[Send], object]) -> object:
    match step:
        case Send():
            return send(step)
        case Sleep(seconds):
            time.sleep(seconds)
            return None
        case Execute():
            value = step.now()
            if inspect.iscoroutine(value):
                value.close()
                raise TypeError("the function returned a coroutine\nhint: use interlock.AsyncClient")
            return value


async def drive_async(flow: Flow[T], send: Callable[[Send], Awaitable[object]]) -> T:
    resume: Callable[[], Step] = functools.partial(flow.send, None)
    while True:
        try:
            step = resume()
        except StopIteration as end:
            result: T = end.value
            return result
        try:
            resume = functools.partial(flow.send, await _perform_async(step, send))
        except BaseException as error:
            resume = functools.partial(flow.throw, error)


async def _perform_async(step: Step, send: Callable[[Send], Awaitable[object]]) -> object:
    match step:
        case Send():
            return await send(step)
        case Sleep(seconds):
            await asyncio.sleep(seconds)
            return None
        case Execute(function) if inspect.iscoroutinefunction(function):
            return await function()
        case Execute():
            value = await asyncio.to_thread(step.now)
            return await value if inspect.isawaitable(value) else value
