"""What an agent may do with memory when nobody has asked the user: stay within its conversation's project."""
