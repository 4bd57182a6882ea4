"""Talks to genxevo with the official Python client: client.py VERSION|newest BINARY WORKSPACE."""

import asyncio
import json
import os
import sys
from typing import Literal

import mcp.client.session
from mcp import Client, StdioServerParameters


async def main(version: str, binary: str, workspace: str) -> None:
    mode: Literal["auto", "legacy"] = "auto"
    if version != "newest":
        # The client has no option for an older handshake version.
        vars(mcp.client.session)["LATEST_HANDSHAKE_VERSION"] = version
        mode = "legacy"
    server = StdioServerParameters(command=binary, args=["--workspace", workspace], env=dict(os.environ))
    async with Client(server, mode=mode) as client:
        tools, prompts = await client.list_tools(), await client.list_prompts()
        results = [
            await client.call_tool("genxevo_read_project_file", {"path": path}) for path in ("a.py", ".env")
        ]
        seen = {
            "protocol": client.protocol_version,
            "tools": len(tools.tools),
            "prompts": len(prompts.prompts),
            "statuses": [result.structured_content["status"] for result in results],
            "errors": [result.is_error for result in results],
        }
    print(json.dumps(seen))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
