"""`generate`, and the attributes that steer it."""
