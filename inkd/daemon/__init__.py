"""The shell round the pipeline: sockets, devices, processes and clocks."""
