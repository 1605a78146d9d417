"""Has the model changed?"""
