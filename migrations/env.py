"""Run by db.database, which supplies the connection."""

from alembic import context

from db.study_models import Study

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Study.metadata,
    render_as_batch=True,
)
with context.begin_transaction():
    context.run_migrations()
