"""rosbridge's JSON, for one topic and one action."""

from typing import Any, NamedTuple

import numpy as np
import orjson

from inkd_drivers.robots.ros.goals import Goal
from inkd_drivers.robots.ros.kinematics import JOINTS
from inkd_drivers.robots.ros.settings import RosSettings
from inkd_protocols.ink import Rows

_STATES_EVERY_MS = 20
_SUCCEEDED, _CANCELED = 4, 5  # action_msgs/GoalStatus
_LONGEST_QUOTE = 200
_ERRORS = {
    -1: "the controller found the goal invalid",
    -2: "the controller has other joints; check joint_prefix",
    -3: "the goal came too late",
    -4: "the arm left its path; look for a protective stop on the pendant",
    -5: "the arm did not reach the end of the stroke",
}


class Garbled(Exception):
    pass


class Measured(NamedTuple):
    angles: Rows


class Outcome(NamedTuple):
    goal_id: str
    trouble: str | None


class Complaint(NamedTuple):
    text: str


def subscription(settings: RosSettings) -> str:
    return _encoded(
        op="subscribe",
        topic=settings.joint_states,
        type="sensor_msgs/msg/JointState",
        throttle_rate=_STATES_EVERY_MS,
        queue_length=1,
    )


def sending(goal_id: str, goal: Goal, settings: RosSettings) -> str:
    points = [
        {"positions": angles, "velocities": speeds, "time_from_start": _duration(time_s)}
        for angles, speeds, time_s in zip(
            goal.angles.round(9).tolist(),
            goal.speeds.round(7).tolist(),
            goal.times_s.tolist(),
            strict=True,
        )
    ]
    header = {"stamp": _duration(0), "frame_id": ""}  # a zero stamp means now
    return _encoded(
        op="send_action_goal",
        id=goal_id,
        action=settings.action,
        action_type="control_msgs/action/FollowJointTrajectory",
        args={"trajectory": {"header": header, "joint_names": _names(settings), "points": points}},
        feedback=False,  # its times differ from one release to the next; the joints do not
    )


def cancelling(goal_id: str, settings: RosSettings) -> str:
    return _encoded(op="cancel_action_goal", id=goal_id, action=settings.action)


def decoded(text: str | bytes, settings: RosSettings) -> Measured | Outcome | Complaint | None:
    """None for what is not about this arm."""
    try:
        match orjson.loads(text):
            case {"op": "publish", "msg": {"name": list(names), "position": list(angles)}}:
                return _measured(names, angles, settings)
            case {"op": "action_result", "id": str(goal_id)} as result:
                return Outcome(goal_id, _trouble_in(result))
            case {"op": "status", "level": "error", "msg": complaint}:
                return Complaint(_quoted(complaint))
            case {"op": str()}:
                return None
    except (ValueError, TypeError, IndexError) as error:
        raise Garbled from error
    raise Garbled


def _measured(names: list[str], angles: list[float], settings: RosSettings) -> Measured | None:
    # Joints come in any order, and a gripper may share the topic.
    if not set(wanted := _names(settings)) <= set(names):
        return None
    ours = [angles[names.index(name)] for name in wanted]
    if not all(abs(angle) < 1e6 for angle in ours):
        raise Garbled
    return Measured(np.array(ours, float))


def _trouble_in(result: dict[str, Any]) -> str | None:
    # `result` is true even of an aborted goal: it only says that the action answered.
    values = result.get("values")
    if not result.get("result") or not isinstance(values, dict):
        return (
            f"the goal was not taken ({_quoted(values)}); check `action`, and that its controller "
            "is active and External Control is running"
        )
    code = values.get("error_code", 0)
    if result.get("status", _SUCCEEDED) == _SUCCEEDED and not code:
        return None
    if result.get("status") == _CANCELED:
        return "the goal was cancelled; is another program driving the arm?"
    why = _ERRORS.get(code, "the controller stopped; look at the pendant")
    return f"the goal was aborted ({_quoted(values.get('error_string', ''))}): {why}"


def _names(settings: RosSettings) -> list[str]:
    return [f"{settings.joint_prefix}{joint}_joint" for joint in JOINTS]


def _duration(time_s: float) -> dict[str, int]:
    sec, nanosec = divmod(round(time_s * 1e9), 10**9)
    return {"sec": sec, "nanosec": nanosec}


def _quoted(text: object) -> str:
    return repr(str(text)[:_LONGEST_QUOTE])


def _encoded(**message: object) -> str:
    return orjson.dumps(message).decode()
