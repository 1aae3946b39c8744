"""Raw HID: pens decoded from what their report descriptors declare."""
