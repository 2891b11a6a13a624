"""Alembic's entry point. Migrations run inside the transaction that `upgrade.py` has opened."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], render_as_batch=True)
context.run_migrations()
