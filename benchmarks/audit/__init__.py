"""Is what hitlbo says true? Random labs with a known truth are played, and every statement is marked."""
