from queryworth.ranks.positions import even_chances as even_chances
