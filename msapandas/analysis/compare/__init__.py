"""Which set-up is best?"""
