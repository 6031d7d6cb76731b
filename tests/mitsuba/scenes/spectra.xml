<scene version="3.0.0">
  <include filename="view.inc"/>
  <emitter type="constant">
    <spectrum type="d65" name="radiance"><float name="scale" value="0.8"/></spectrum>
  </emitter>
  <shape type="rectangle">
    <transform name="to_world"><scale value="0.9"/><translate value="-1.9 1 0"/></transform>
    <bsdf type="diffuse">
      <spectrum name="reflectance" value="400:0.1, 500:0.2, 600:0.8, 700:0.7"/>
    </bsdf>
  </shape>
  <shape type="rectangle">
    <transform name="to_world"><scale value="0.9"/><translate value="0 1 0"/></transform>
    <bsdf type="diffuse"><spectrum name="reflectance" filename="green.spd"/></bsdf>
  </shape>
  <shape type="rectangle">
    <transform name="to_world"><scale value="0.9"/><translate value="1.9 1 0"/></transform>
    <bsdf type="diffuse"><spectrum name="reflectance" value="0.3"/></bsdf>
  </shape>
  <shape type="rectangle">
    <transform name="to_world"><scale value="0.9"/><translate value="-1.9 -0.9 0"/></transform>
    <emitter type="area"><spectrum name="radiance" value="400:1, 550:0.3, 700:0.6"/></emitter>
  </shape>
  <shape type="rectangle">
    <transform name="to_world"><scale value="0.9"/><translate value="0 -0.9 0"/></transform>
    <emitter type="area"><spectrum name="radiance" value="0.5"/></emitter>
  </shape>
  <shape type="rectangle">
    <transform name="to_world"><scale value="0.9"/><translate value="1.9 -0.9 0"/></transform>
    <emitter type="area"><rgb name="radiance" value="0.2 0.4 0.6"/></emitter>
  </shape>
</scene>
