"""The one way in for a sheet, whether it holds results, old runs, candidates or an earlier campaign.

It is offered and tried. Whatever was not understood raises a question, often with a guess, and each answer has it tried
again. Nothing is kept until its preview is saved, and the answers then hold for the next sheet.
"""
