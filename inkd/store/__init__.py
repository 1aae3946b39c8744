"""What has been written."""
