"""What a report holds, as data: findings, tables, figures, and what was read."""
