"""Does a vote of several calls pay?"""
