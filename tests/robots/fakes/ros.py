"""rosbridge on loopback, with a trajectory controller and a Universal Robots arm behind it."""

import asyncio
import json
import threading
import time
from contextlib import suppress

import numpy as np
from aiohttp import web
from scipy.interpolate import CubicHermiteSpline

from inkd_drivers.robots.ros.kinematics import JOINTS, MODELS, Arm

NAMES = [f"{joint}_joint" for joint in JOINTS]
ACTION = "/scaled_joint_trajectory_controller/follow_joint_trajectory"
SUCCEEDED, CANCELED, ABORTED = 4, 5, 6


def spline_of(trajectory):
    """What the controller makes of positions with velocities."""
    points = trajectory["points"]
    times_s = [p["time_from_start"]["sec"] + p["time_from_start"]["nanosec"] / 1e9 for p in points]
    return CubicHermiteSpline(
        times_s, [p["positions"] for p in points], [p["velocities"] for p in points]
    )


class FakeRos:
    """`fault` strikes once, when the tip first goes below `fault_below_mm`."""

    def __init__(self, fault=None, fault_below_mm=-0.5, speed_up=50.0, model="ur5e"):
        self.fault, self.fault_below_mm, self.speed_up = fault, fault_below_mm, speed_up
        self.arm = Arm(MODELS[model], 150.0)
        start = np.array([[0, 350, 0, 30, 2, -1, 0]])  # jogged by hand, so not quite upright
        self.joints = self.arm.joints(start, np.radians([180, -90, 90, -90, -90, 20]))[0]
        self.path = [self.position]
        self.goals, self.first_jumps_rad, self.requests = [], [], []
        self.replaced = self.cancels_to_drop = 0
        self._goal = self._struck = None
        self._subscribers, self._outbox = [], []

    @property
    def position(self):
        return tuple(self.arm.poses(self.joints[None])[0, :3].tolist())

    @property
    def is_moving(self):
        return self._goal is not None

    def __enter__(self):
        ready, self._is_on = threading.Event(), True
        self._thread = threading.Thread(target=lambda: asyncio.run(self._run(ready)), daemon=True)
        self._thread.start()
        ready.wait()
        return self

    def __exit__(self, *_):
        self._is_on = False
        self._thread.join()

    async def _run(self, ready):
        app = web.Application()
        app.router.add_get("/", self._serve)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        self.spec = f"ros:ws://127.0.0.1:{runner.addresses[0][1]}"
        ready.set()
        then_s = time.monotonic()
        while self._is_on:
            await asyncio.sleep(0.004)
            now_s = time.monotonic()
            if self._goal and self._struck != "protective_stop":
                self._move((now_s - then_s) * self.speed_up)
            then_s = now_s
            await self._publish()
        await runner.cleanup()

    async def _publish(self):
        # A real one lists them in an order of its own.
        order = np.argsort(NAMES)
        state = {"name": sorted(NAMES), "position": self.joints[order].tolist()}
        texts, self._outbox = self._outbox, []
        if self._struck != "reset":
            texts.append(json.dumps({"op": "publish", "topic": "/joint_states", "msg": state}))
        for socket, transport in list(self._subscribers):
            if self._struck == "lost":
                transport.abort()
            for text in texts:
                with suppress(ConnectionError):
                    await socket.send_str(text)

    async def _serve(self, request):
        self.requests.append(request)
        socket = web.WebSocketResponse(max_msg_size=10_000_000)
        await socket.prepare(request)
        async for frame in socket:
            message = json.loads(frame.data)
            match message["op"]:
                case "subscribe" if message["topic"] == "/joint_states":
                    self._subscribers.append((socket, request.transport))
                case "send_action_goal":
                    self._take(message)
                case "cancel_action_goal" if self.cancels_to_drop:
                    self.cancels_to_drop -= 1
                case "cancel_action_goal" if self._goal and self._goal[0] == message["id"]:
                    self._end(CANCELED)
        self._subscribers = [pair for pair in self._subscribers if pair[0] is not socket]
        return socket

    def _take(self, message):
        trajectory = message["args"]["trajectory"]
        if message["action"] != ACTION or self._struck == "reset":
            self._answer(message["id"], 0, "No action server available")
        elif trajectory["joint_names"] != NAMES or any(trajectory["points"][-1]["velocities"]):
            self._answer(message["id"], 0, "Action goal was rejected")
        else:
            if self._goal:
                self.replaced += 1
                self._end(CANCELED)
            self.goals.append(trajectory)
            self._goal, self._played_s = (message["id"], spline_of(trajectory)), 0.0
            self.first_jumps_rad.append(np.abs(self._goal[1](0) - self.joints).max())

    def _move(self, time_s):
        spline = self._goal[1]
        until_s = min(self._played_s + time_s, spline.x[-1])
        times_s = np.append(np.arange(self._played_s, until_s, 0.004), until_s)
        joints = spline(times_s)
        tips = self.arm.poses(joints)[:, :3]
        is_low = tips[:, 2] < self.fault_below_mm
        strikes = self.fault and is_low.any()
        last = is_low.argmax() if strikes else len(tips) - 1
        self.joints, self._played_s = joints[last], times_s[last]
        self.path += tips[: last + 1].tolist()
        if strikes:
            self._strike()
        elif self._played_s == spline.x[-1]:
            self._end(SUCCEEDED)

    def _strike(self):
        self._struck, self.fault = self.fault, None
        if self._struck == "aborted":
            self._end(ABORTED, -4, "Aborted due to path tolerance violation")
        elif self._struck == "garbled":
            self._outbox.append('{"op": "pub')
        elif self._struck == "reset":
            self._goal = None
        elif self._struck == "false_success":
            self._end(SUCCEEDED)

    def _end(self, status, code=0, text=""):
        (goal_id, _), self._goal = self._goal, None
        if self._struck == "missing":
            self._struck = None
        else:
            self._answer(goal_id, status, {"error_code": code, "error_string": text})

    def _answer(self, goal_id, status, values):
        result = {"id": goal_id, "status": status, "values": values, "result": bool(status)}
        self._outbox.append(json.dumps({"op": "action_result", "action": ACTION, **result}))
