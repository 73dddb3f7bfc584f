"""The form that declares a campaign, or revises a running one."""
