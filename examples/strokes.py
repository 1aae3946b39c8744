import asyncio
import sys

from inkd_protocols.client import connect


async def main():
    async with connect(*sys.argv[1:], topics=["stroke"]) as client:
        async for message in client:
            if message["type"] == "stroke" and message["final"]:
                x, y = message["points"][0, :2]
                print(f"{message['stroke']} begins at ({x:.1f}, {y:.1f}) mm", flush=True)


asyncio.run(main())
